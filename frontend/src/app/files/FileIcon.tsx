import { kindOf, KINDS } from "./kinds";

export function FileIcon({ name }: { name: string }) {
  const kind = kindOf(name);
  const Icon = KINDS[kind].icon;
  return <Icon className="file-icon" style={{ color: `var(--${kind})` }} />;
}
