import { useText } from "../i18n/language";
import { useSession } from "../session/session";
import { Button } from "../ui/Button";
import { Chip } from "../ui/Chip";
import { changeView, CHOICES, isFiltered, NO_FILTERS, useView } from "../view/view";

export function FilterBar() {
  const { filters, list, search } = useText();
  const view = useView();
  const { searchEngines, defaultSearchEngine } = useSession().server;
  const any = filters.any;

  return (
    <div className="filter-bar">
      {view.folder && isFiltered(view) && (
        <Chip
          title={search.scope}
          options={CHOICES.scope}
          label={(scope) => search.scopes[scope]}
          value={view.scope}
          onChange={(scope) => changeView({ scope })}
        />
      )}
      <Chip
        title={filters.type}
        options={CHOICES.type}
        label={(type) => ({ any, ...filters.types })[type]}
        value={view.type}
        onChange={(type) => changeView({ type })}
      />
      <Chip
        title={list.fields.MODIFIED_AT}
        options={CHOICES.modified}
        label={(period) => ({ any, ...filters.periods })[period]}
        value={view.modified}
        onChange={(modified) => changeView({ modified })}
      />
      <Chip
        title={list.status}
        options={CHOICES.status}
        label={(status) => ({ any, ...list.statuses })[status]}
        value={view.status}
        onChange={(status) => changeView({ status })}
      />
      {searchEngines.length > 1 && view.search.trim() !== "" && (
        <Chip
          title={search.engine}
          options={searchEngines}
          label={(engine) => search.engines[engine]}
          value={view.engine === "default" ? defaultSearchEngine : view.engine}
          onChange={(engine) => changeView({ engine })}
        />
      )}
      {isFiltered(view) && <Button onPress={() => changeView(NO_FILTERS)}>{filters.clear}</Button>}
    </div>
  );
}
