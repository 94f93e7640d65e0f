import {
  Download,
  Eye,
  FolderArchive,
  Pencil,
  RotateCcw,
  RotateCw,
  Sheet,
  Trash2,
  type LucideIcon,
} from "lucide-react";
import type { ListedFileFragment } from "#graphql";
import type { Selection } from "../files/useSelection";
import { useText } from "../i18n/language";
import { filterOf } from "../view/filter";
import { changeView, useView } from "../view/view";
import { save } from "./save";
import { useDownloads } from "./useDownloads";
import { useEdits } from "./useEdits";

export interface Command {
  icon: LucideIcon;
  label: string;
  run: () => void;
  shortcut?: string;
}

/** What can be done with the selection. The toolbar, the menus and the keys all offer this list. */
export function useCommands(
  { files, allMatching }: Selection,
  rename: (file: ListedFileFragment) => void,
): Command[] {
  const labels = useText().commands;
  const view = useView();
  const edits = useEdits();
  const downloads = useDownloads();
  if (files.length === 0) return [];

  const ids = files.map(({ id }) => id);
  const failed = files.filter(({ status }) => status === "FAILED").map(({ id }) => id);
  const only = files.length === 1 && files[0];
  const selection = allMatching ? { filter: filterOf(view) } : { ids };
  const zip = { icon: FolderArchive, label: labels.zip, run: () => downloads.zip(selection) };
  const exportList = {
    icon: Sheet,
    label: labels.export,
    run: () => downloads.exportList(selection),
  };

  if (allMatching) return view.section === "trash" ? [exportList] : [zip, exportList];
  if (view.section === "trash") {
    return [
      { icon: RotateCcw, label: labels.restore, run: () => edits.restore(ids) },
      exportList,
      { icon: Trash2, label: labels.purge, run: () => edits.purge(ids), shortcut: "Delete" },
    ];
  }
  return [
    only && { icon: Eye, label: labels.preview, run: () => changeView({ preview: only.id }) },
    {
      icon: Download,
      label: labels.download,
      run: () => void save(files.map((file) => file.downloadUrl)),
    },
    zip,
    exportList,
    only && { icon: Pencil, label: labels.rename, run: () => rename(only), shortcut: "F2" },
    failed.length > 0 && {
      icon: RotateCw,
      label: labels.storeAgain,
      run: () => edits.storeAgain(failed),
    },
    { icon: Trash2, label: labels.trash, run: () => edits.trash(ids), shortcut: "Delete" },
  ].filter((command) => !!command);
}
