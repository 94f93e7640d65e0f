import { Check, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import {
  Header,
  Menu,
  MenuItem,
  MenuSection,
  MenuTrigger,
  Popover,
  type Placement,
} from "react-aria-components";

interface DropdownProps {
  button: ReactNode;
  placement?: Placement;
  children: ReactNode;
}

export function Dropdown({ button, placement = "bottom start", children }: DropdownProps) {
  return (
    <MenuTrigger>
      {button}
      <Popover className="popover" placement={placement} offset={4}>
        <Menu className="menu">{children}</Menu>
      </Popover>
    </MenuTrigger>
  );
}

interface ActionProps {
  icon: LucideIcon;
  label: string;
  shortcut?: string;
  onAction: () => void;
}

export function MenuAction({ icon: Icon, label, shortcut, onAction }: ActionProps) {
  return (
    <MenuItem className="menu-item" textValue={label} onAction={onAction}>
      <Icon />
      <span>{label}</span>
      {shortcut && <kbd>{shortcut}</kbd>}
    </MenuItem>
  );
}

export interface ChoiceProps<T> {
  title: string;
  options: readonly T[];
  label: (option: T) => string;
  value: T;
  onChange: (option: T) => void;
}

/** A part of a menu in which exactly one option is ticked. */
export function MenuChoice<T extends string>({
  title,
  options,
  label,
  value,
  onChange,
}: ChoiceProps<T>) {
  return (
    <MenuSection
      className="menu-section"
      selectionMode="single"
      selectedKeys={[`${title}/${value}`]}
    >
      <Header>{title}</Header>
      {options.map((option) => (
        <MenuItem
          key={`${title}/${option}`}
          id={`${title}/${option}`}
          className="menu-item"
          textValue={label(option)}
          onAction={() => onChange(option)}
        >
          <Check className="tick" />
          <span>{label(option)}</span>
        </MenuItem>
      ))}
    </MenuSection>
  );
}
