import type { Role } from "#graphql";
import { useText } from "../i18n/language";
import { Select } from "../ui/Select";

export const ROLES = ["VIEWER", "EDITOR", "ADMIN"] as const;

export function RoleSelect(props: { value: Role; onChange: (role: Role) => void }) {
  const { roles } = useText();
  return (
    <Select
      {...props}
      title={roles.label}
      hint={roles.hints[props.value]}
      options={ROLES}
      label={(role) => roles.names[role]}
    />
  );
}
