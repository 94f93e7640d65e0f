import { useState } from "react";
import { GridList, GridListItem } from "react-aria-components";
import { serverUrl } from "../../common/urls";
import { Grip } from "../folders/Grip";
import { formatBytes } from "../i18n/format";
import { Checkbox } from "../ui/Checkbox";
import { Facts } from "../ui/Record";
import { FileIcon, FolderIcon } from "./FileIcon";
import { isFile, timeOf, type Item } from "./items";
import { marksOf, type ListProps } from "./listProps";
import { ItemName, Location, MoreButton, Status, Time } from "./parts";

export function FileGrid({ items, onOpen, ...props }: ListProps) {
  return (
    <GridList
      {...props}
      className="file-grid"
      layout="grid"
      items={items}
      onAction={onOpen}
      // Or pressing one of several selected cards to drag them would leave only that one selected.
      shouldSelectOnPressUp
    >
      {(item) => (
        <GridListItem className="card" {...marksOf(item)} textValue={item.name}>
          <Grip className="thumbnail">
            {isFile(item) ? <Thumbnail {...item} /> : <FolderIcon />}
          </Grip>
          <Checkbox slot="selection" />
          <div className="caption">
            <Grip>
              <ItemName item={item} />
              <Location item={item} />
              <Facts facts={factsOf(item)} />
            </Grip>
            <MoreButton />
          </div>
        </GridListItem>
      )}
    </GridList>
  );
}

function factsOf(item: Item) {
  const time = <Time instant={timeOf(item)} />;
  if (!isFile(item)) return [time];
  return [
    item.status === "STORED" ? time : <Status status={item.status} />,
    formatBytes(item.size),
  ];
}

export function Thumbnail({ name, thumbnailUrl }: { name: string; thumbnailUrl: string | null }) {
  // The server refuses an image that is corrupt or enormous.
  const [refused, setRefused] = useState<string>();
  if (!thumbnailUrl || thumbnailUrl === refused) return <FileIcon name={name} />;
  return (
    <img
      src={serverUrl(thumbnailUrl)}
      alt=""
      loading="lazy"
      draggable={false}
      onError={() => setRefused(thumbnailUrl)}
    />
  );
}
