import type { ListedEntryFragment } from "#graphql";
import { formatBytes } from "../i18n/format";
import { useText, type Text } from "../i18n/language";
import { Facts } from "../ui/Record";
import { ROLES } from "./RoleSelect";

function detailOf(entry: ListedEntryFragment, { audit, roles, shell }: Text) {
  const { action, subjectType, detail } = entry;
  if (action === "QUOTA_CHANGED") return detail ? formatBytes(Number(detail)) : audit.noQuota;
  // A link's detail is its id.
  if (detail === null || subjectType === "SHARE_LINK") return undefined;
  if (action === "RENAMED") return audit.was(detail);
  if (action === "MOVED") return audit.to(detail || shell.sections.files);
  if (["FILE", "FOLDER", "ORGANIZATION"].includes(subjectType))
    return detail && audit.within(detail);
  const role = ROLES.find((it) => it === detail);
  return role ? roles.names[role] : detail;
}

export function AuditTable({ entries }: { entries: ListedEntryFragment[] }) {
  const text = useText();
  const { audit, dates } = text;
  return (
    <table className="audit">
      <thead>
        <tr>
          <th>{audit.when}</th>
          <th>{audit.who}</th>
          <th>{audit.action}</th>
          <th>{audit.subject}</th>
        </tr>
      </thead>
      <tbody>
        {entries.map((entry) => (
          <tr key={entry.id}>
            <td>
              <time dateTime={entry.at} title={dates.full(entry.at)}>
                {dates.exact(entry.at)}
              </time>
            </td>
            <td>
              {entry.actor?.name ?? audit.system}
              {entry.actor && entry.actor.kind !== "PERSON" && (
                <Facts facts={[audit.actorKinds[entry.actor.kind]]} />
              )}
            </td>
            <td>
              {entry.action === "REVOKED" && entry.subjectType === "PERSON"
                ? audit.removed
                : audit.actions[entry.action]}
            </td>
            <td>
              {entry.subjectName}
              <Facts facts={[audit.subjectTypes[entry.subjectType], detailOf(entry, text)]} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
