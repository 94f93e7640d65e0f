import { useEffect, useRef, useState } from "react";
import type { ListedFileFragment } from "#graphql";
import { ContextMenu, OpenMenuContext, useContextMenu } from "../actions/ContextMenu";
import { RenameField } from "../actions/RenameField";
import { useCommands } from "../actions/useCommands";
import { useText } from "../i18n/language";
import { Preview } from "../preview/Preview";
import { LoadFailure } from "../ui/LoadFailure";
import { useShortcuts } from "../ui/useShortcut";
import { changeView, listingOf, useView } from "../view/view";
import { EmptyList } from "./EmptyList";
import { FileGrid } from "./FileGrid";
import { FileTable } from "./FileTable";
import { FilterBar } from "./FilterBar";
import { ListHeader } from "./ListHeader";
import { ListNotes } from "./ListNotes";
import { Pagination } from "./Pagination";
import { SelectionBar } from "./SelectionBar";
import { useFiles } from "./useFiles";
import { useSelection } from "./useSelection";
import "./browser.css";
import "./list.css";

/** One section of the drive: its list, and all that can be done with it. */
export function FileBrowser() {
  const text = useText();
  const view = useView();
  const [renaming, setRenaming] = useState<ListedFileFragment>();
  // Rows must not move from under a name that is being edited.
  const { page, isStale, error, refetch } = useFiles(view, { paused: renaming !== undefined });
  const files = page?.nodes ?? [];
  const selection = useSelection(view, files);
  const commands = useCommands(selection, setRenaming);
  const menu = useContextMenu(selection);
  useShortcuts((pressed) => {
    if (pressed === "Ctrl+A") return () => selection.set("all");
    if (pressed === "Escape" && selection.files.length > 0) return selection.clear;
    return commands.find(({ shortcut }) => shortcut === pressed)?.run;
  });

  const scroller = useRef<HTMLDivElement>(null);
  const listing = listingOf(view);
  useEffect(() => {
    scroller.current?.scrollTo(0, 0);
  }, [listing]);

  const List = view.layout === "grid" ? FileGrid : FileTable;
  return (
    <>
      <ListHeader isEmpty={files.length === 0} />
      {page && selection.files.length > 0 ? (
        <SelectionBar
          selection={selection}
          listed={files.length}
          total={page.totalCount}
          commands={commands}
        />
      ) : (
        <FilterBar />
      )}
      <ListNotes engine={isStale ? undefined : page?.engine} />
      <div
        ref={scroller}
        className="list"
        aria-busy={isStale && !error}
        onContextMenu={menu.onContextMenu}
      >
        {files.length > 0 ? (
          <OpenMenuContext value={menu.openAt}>
            <List
              files={files}
              aria-label={text.shell.sections[view.section]}
              selectionMode="multiple"
              selectionBehavior="replace"
              selectedKeys={selection.keys}
              onSelectionChange={selection.set}
              onOpen={
                view.section === "trash" ? undefined : (id) => changeView({ preview: String(id) })
              }
            />
          </OpenMenuContext>
        ) : page ? (
          <EmptyList />
        ) : error ? (
          <LoadFailure error={error} retry={refetch} />
        ) : (
          <div className="skeleton" role="progressbar" aria-label={text.common.loading} />
        )}
      </div>
      {page && files.length > 0 && <Pagination total={page.totalCount} />}

      <ContextMenu menu={menu} commands={commands} />
      {renaming && <RenameField file={renaming} onClose={() => setRenaming(undefined)} />}
      {view.preview && <Preview id={view.preview} listed={files} />}
    </>
  );
}
