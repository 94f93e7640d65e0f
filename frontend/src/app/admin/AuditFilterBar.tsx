import { useQuery } from "@apollo/client/react";
import { X } from "lucide-react";
import { ActorsDocument, type ListedEntryFragment } from "#graphql";
import { useText } from "../i18n/language";
import { Button } from "../ui/Button";
import { Chip } from "../ui/Chip";
import { changeView, useView } from "../view/view";
import {
  ACTIONS,
  auditFilterOf,
  isAuditFiltered,
  NO_AUDIT_FILTERS,
  SUBJECT_TYPES,
} from "./auditFilter";

const chosen = (option: string) => (option === "any" ? "" : option);

/** `entries` are those on the screen, which also name actors that have since been removed. */
export function AuditFilterBar({ entries }: { entries: ListedEntryFragment[] }) {
  const { audit, filters } = useText();
  const view = useView();
  const { actions, subjectTypes } = auditFilterOf(view);
  const { data } = useQuery(ActorsDocument, { fetchPolicy: "no-cache" });
  const actors = [
    ...(data ? [...data.people.nodes, ...data.apiKeys.nodes] : []),
    ...entries.flatMap(({ actor }) => actor ?? []),
  ];
  const names = new Map(actors.map(({ id, name }) => [id, name]));
  const any = filters.any;

  return (
    <div className="filter-bar audit-filters">
      {view.subject && (
        <Button variant="chip" data-set onPress={() => changeView({ subject: "" })}>
          <span>{entries[0]?.subjectName ?? audit.oneItem}</span>
          <X />
        </Button>
      )}
      <Chip
        title={audit.who}
        options={["any", ...names.keys()]}
        label={(id) => (id === "any" ? any : (names.get(id) ?? audit.who))}
        value={view.actor || "any"}
        onChange={(actor) => changeView({ actor: chosen(actor) })}
      />
      <Chip
        title={audit.action}
        options={["any", ...ACTIONS] as const}
        label={(action) => ({ any, ...audit.actions })[action]}
        value={actions[0] ?? "any"}
        onChange={(action) => changeView({ action: chosen(action) })}
      />
      <Chip
        title={filters.type}
        options={["any", ...SUBJECT_TYPES] as const}
        label={(type) => ({ any, ...audit.subjectTypes })[type]}
        value={subjectTypes[0] ?? "any"}
        onChange={(about) => changeView({ about: chosen(about) })}
      />
      {(["from", "until"] as const).map((end) => (
        <label key={end} className="day">
          {audit[end]}
          <input
            type="date"
            max="9999-12-30"
            value={view[end]}
            // Each typed digit is a change, which should not be a step in the history.
            onChange={({ target }) => changeView({ [end]: target.value }, { replace: true })}
          />
        </label>
      ))}
      {isAuditFiltered(view) && (
        <Button onPress={() => changeView(NO_AUDIT_FILTERS)}>{filters.clear}</Button>
      )}
    </div>
  );
}
