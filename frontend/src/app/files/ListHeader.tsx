import { ArrowDownUp, LayoutGrid, List, Sheet } from "lucide-react";
import { ToggleButton, ToggleButtonGroup } from "react-aria-components";
import { useDownloads } from "../actions/useDownloads";
import { useEdits } from "../actions/useEdits";
import { useText } from "../i18n/language";
import { useSession } from "../session/session";
import { Button, IconButton } from "../ui/Button";
import { Dropdown, MenuChoice } from "../ui/Menu";
import { filterOf } from "../view/filter";
import { changeView, CHOICES, isFiltered, sortBy, useView } from "../view/view";

export function ListHeader({ isEmpty }: { isEmpty: boolean }) {
  const text = useText();
  const view = useView();
  const { viewer } = useSession();
  const downloads = useDownloads();
  const edits = useEdits();
  const title = text.shell.sections[view.section];

  return (
    <div className="list-header">
      <title>{`${title} – ${viewer.organization.name} – Satchel`}</title>
      <h1>{title}</h1>
      {view.section === "trash" ? (
        // It would take more than a filtered list shows.
        <Button isDisabled={isEmpty || isFiltered(view)} onPress={edits.emptyTrash}>
          {text.commands.emptyTrash}
        </Button>
      ) : (
        <IconButton
          icon={Sheet}
          label={text.commands.exportAll}
          isDisabled={isEmpty}
          onPress={() => downloads.exportList({ filter: filterOf(view) })}
        />
      )}
      <Dropdown
        button={<IconButton icon={ArrowDownUp} label={text.list.sortBy} />}
        placement="bottom end"
      >
        <MenuChoice
          title={text.list.sortBy}
          options={CHOICES.sort}
          label={(field) => text.list.fields[field]}
          value={view.sort}
          onChange={sortBy}
        />
        <MenuChoice
          title={text.list.order}
          options={CHOICES.direction}
          label={(direction) => text.list.directions[direction]}
          value={view.direction}
          onChange={(direction) => changeView({ direction })}
        />
      </Dropdown>
      <ToggleButtonGroup
        className="segments"
        aria-label={text.list.layout}
        selectedKeys={[view.layout]}
      >
        {CHOICES.layout.map((layout) => (
          <ToggleButton
            key={layout}
            id={layout}
            aria-label={text.list.layouts[layout]}
            onPress={() => changeView({ layout })}
          >
            {layout === "list" ? <List /> : <LayoutGrid />}
          </ToggleButton>
        ))}
      </ToggleButtonGroup>
    </div>
  );
}
