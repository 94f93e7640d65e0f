import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  icon: LucideIcon;
  title: string;
  hint: string;
  children?: ReactNode;
}

/** Stands in the place of content that is not there, and says what to do about it. */
export function Notice({ icon: Icon, title, hint, children }: Props) {
  return (
    <div className="notice">
      <span className="notice-icon">
        <Icon />
      </span>
      <div role="status">
        <h2>{title}</h2>
        <p>{hint}</p>
      </div>
      {children}
    </div>
  );
}
