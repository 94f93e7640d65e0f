import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import {
  Button as AriaButton,
  Tooltip,
  TooltipTrigger,
  type ButtonProps,
} from "react-aria-components";

interface Props extends Omit<ButtonProps, "children" | "className"> {
  variant?: "primary" | "danger" | "quiet" | "chip";
  icon?: LucideIcon;
  children: ReactNode;
}

export function Button({ variant = "quiet", icon: Icon, children, ...props }: Props) {
  return (
    <AriaButton {...props} className={`button ${variant}`}>
      {Icon && <Icon />}
      {children}
    </AriaButton>
  );
}

interface IconProps extends Omit<ButtonProps, "children"> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ icon: Icon, label, ...props }: IconProps) {
  return (
    <TooltipTrigger delay={500} closeDelay={0}>
      <AriaButton className="icon-button" {...props} aria-label={label}>
        <Icon />
      </AriaButton>
      <Tooltip className="tooltip" placement="bottom" offset={6}>
        {label}
      </Tooltip>
    </TooltipTrigger>
  );
}
