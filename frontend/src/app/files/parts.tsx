import {
  CircleAlert,
  CircleCheck,
  Clock,
  CloudUpload,
  EllipsisVertical,
  Folder,
} from "lucide-react";
import { use } from "react";
import { Button } from "react-aria-components";
import type { UploadStatus } from "#graphql";
import { OpenMenuContext } from "../actions/ContextMenu";
import { useText } from "../i18n/language";
import { isFiltered, useView } from "../view/view";
import { isFolder, parentOf, type Item } from "./items";
import { splitName } from "./kinds";

/** A long name loses its middle, not its extension. A folder's name has none, and `isWhole`. */
export function FileName({ name, isWhole }: { name: string; isWhole?: boolean }) {
  const stem = isWhole ? name : splitName(name).stem;
  return (
    <span className="file-name" title={name}>
      <span>{stem}</span>
      <span>{name.slice(stem.length)}</span>
    </span>
  );
}

export function ItemName({ item }: { item: Item }) {
  return <FileName name={item.name} isWhole={isFolder(item)} />;
}

/** Where an item is, in a list that draws on more than one folder. */
export function Location({ item }: { item: Item }) {
  const { shell } = useText();
  const view = useView();
  if (view.section !== "trash" && !isFiltered(view)) return null;
  const path = parentOf(item).path.replaceAll("/", " / ") || shell.sections.files;
  return (
    <small className="location" title={path}>
      <Folder />
      <span>{path}</span>
    </small>
  );
}

const STATUS_ICONS = {
  QUEUED: Clock,
  STORING: CloudUpload,
  STORED: CircleCheck,
  FAILED: CircleAlert,
};

export function Status({ status }: { status: UploadStatus }) {
  const Icon = STATUS_ICONS[status];
  return (
    <span className="status" data-status={status}>
      <Icon />
      {useText().list.statuses[status]}
    </span>
  );
}

export function Time({ instant }: { instant: string }) {
  const { dates } = useText();
  return (
    <time dateTime={instant} title={dates.full(instant)}>
      {dates.brief(instant)}
    </time>
  );
}

export function MoreButton() {
  const openMenu = use(OpenMenuContext);
  return (
    <Button
      className="icon-button"
      aria-label={useText().list.more}
      aria-haspopup="menu"
      onPress={({ target }) => openMenu?.(target)}
    >
      <EllipsisVertical />
    </Button>
  );
}
