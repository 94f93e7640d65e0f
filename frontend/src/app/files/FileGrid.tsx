import { useState } from "react";
import { GridList, GridListItem } from "react-aria-components";
import type { ListedFileFragment } from "#graphql";
import { serverUrl } from "../../shared/urls";
import { formatBytes } from "../i18n/format";
import { Checkbox } from "../ui/Checkbox";
import { FileIcon } from "./FileIcon";
import type { ListProps } from "./listProps";
import { FileName, MoreButton, Status, Time } from "./parts";

export function FileGrid({ files, onOpen, ...props }: ListProps) {
  return (
    <GridList {...props} className="file-grid" layout="grid" items={files} onAction={onOpen}>
      {(file) => (
        <GridListItem className="card" data-file={file.id} textValue={file.name}>
          <Thumbnail file={file} />
          <Checkbox slot="selection" />
          <div className="caption">
            <div>
              <FileName name={file.name} />
              <small>
                {file.status === "STORED" ? (
                  <Time instant={file.trashedAt ?? file.updatedAt} />
                ) : (
                  <Status status={file.status} />
                )}
                · {formatBytes(file.size)}
              </small>
            </div>
            <MoreButton />
          </div>
        </GridListItem>
      )}
    </GridList>
  );
}

function Thumbnail({ file: { name, thumbnailUrl } }: { file: ListedFileFragment }) {
  // The server refuses an image that is corrupt or enormous.
  const [refused, setRefused] = useState<string>();
  return (
    <div className="thumbnail">
      {thumbnailUrl && thumbnailUrl !== refused ? (
        <img
          src={serverUrl(thumbnailUrl)}
          alt=""
          loading="lazy"
          draggable={false}
          onError={() => setRefused(thumbnailUrl)}
        />
      ) : (
        <FileIcon name={name} />
      )}
    </div>
  );
}
