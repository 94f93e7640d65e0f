import { CircleAlert, CircleCheck, Clock, CloudUpload, EllipsisVertical } from "lucide-react";
import { use } from "react";
import { Button } from "react-aria-components";
import type { UploadStatus } from "#graphql";
import { OpenMenuContext } from "../actions/ContextMenu";
import { useText } from "../i18n/language";
import { splitName } from "./kinds";

/** A long name loses its middle, not its extension. */
export function FileName({ name }: { name: string }) {
  const { stem } = splitName(name);
  return (
    <span className="file-name" title={name}>
      <span>{stem}</span>
      <span>{name.slice(stem.length)}</span>
    </span>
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
