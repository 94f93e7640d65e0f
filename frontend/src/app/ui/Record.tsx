import type { ReactNode } from "react";

interface Props {
  icon: ReactNode;
  title: ReactNode;
  /** They stand in a line under the title. */
  facts: ReactNode[];
  /** Its controls. */
  children?: ReactNode;
}

/** A row of a `ul.records`: a person, a key, a link or a version. */
export function Record({ icon, title, facts, children }: Props) {
  return (
    <li>
      {icon}
      <div className="record-text">
        <div className="record-title">{title}</div>
        <Facts facts={facts} />
      </div>
      {children}
    </li>
  );
}

export function Facts({ facts }: { facts: ReactNode[] }) {
  return (
    <small className="facts">
      {facts.map((fact, index) => fact && <span key={index}>{fact}</span>)}
    </small>
  );
}
