import { ArrowDown, ArrowUp } from "lucide-react";
import {
  Cell,
  Column,
  Row,
  Table,
  TableBody,
  TableHeader,
  VisuallyHidden,
} from "react-aria-components";
import type { ListedFileFragment } from "#graphql";
import { formatBytes } from "../i18n/format";
import { useText } from "../i18n/language";
import { Checkbox } from "../ui/Checkbox";
import { useIsNarrow } from "../ui/useIsNarrow";
import { changeView, sortBy, useView, type View } from "../view/view";
import { FileIcon } from "./FileIcon";
import type { ListProps } from "./listProps";
import { FileName, MoreButton, Status, Time } from "./parts";

export function FileTable({ files, onOpen, ...props }: ListProps) {
  const { list } = useText();
  const { section, sort, direction } = useView();
  const isNarrow = useIsNarrow();
  return (
    <Table
      {...props}
      // A table cannot change its columns.
      key={String(isNarrow)}
      className="file-table"
      onRowAction={onOpen}
      sortDescriptor={{ column: sort, direction: direction === "ASC" ? "ascending" : "descending" }}
      onSortChange={({ column }) => {
        if (column === sort) changeView({ direction: direction === "ASC" ? "DESC" : "ASC" });
        else sortBy(column as View["sort"]);
      }}
    >
      <TableHeader>
        <Column className="narrow">
          <Checkbox slot="selection" />
        </Column>
        <SortColumn field="NAME" />
        {!isNarrow && (
          <>
            <Column className="detail">{list.status}</Column>
            {section === "trash" ? (
              <Column className="detail">{list.trashedAt}</Column>
            ) : (
              <SortColumn field="UPDATED_AT" />
            )}
            <SortColumn field="SIZE" />
          </>
        )}
        <Column className="narrow" textValue={list.actions}>
          <VisuallyHidden>{list.actions}</VisuallyHidden>
        </Column>
      </TableHeader>
      <TableBody items={files}>
        {(file) => <FileRow id={file.id} file={file} isNarrow={isNarrow} />}
      </TableBody>
    </Table>
  );
}

function SortColumn({ field }: { field: View["sort"] }) {
  const label = useText().list.fields[field];
  const isName = field === "NAME";
  return (
    <Column
      id={field}
      className={isName ? "" : "detail"}
      textValue={label}
      isRowHeader={isName}
      allowsSorting
    >
      {({ sortDirection }) => (
        <span className="sort">
          {label}
          {sortDirection && (sortDirection === "ascending" ? <ArrowUp /> : <ArrowDown />)}
        </span>
      )}
    </Column>
  );
}

interface RowProps {
  id: string;
  file: ListedFileFragment;
  isNarrow: boolean;
}

function FileRow({ id, file, isNarrow }: RowProps) {
  const time = <Time instant={file.trashedAt ?? file.updatedAt} />;
  return (
    <Row id={id} data-file={id} textValue={file.name}>
      <Cell>
        <Checkbox slot="selection" />
      </Cell>
      <Cell textValue={file.name}>
        <div className="name-cell">
          <FileIcon name={file.name} />
          <div>
            <FileName name={file.name} />
            {isNarrow && (
              <small>
                {time} · {formatBytes(file.size)}
                {file.status !== "STORED" && <Status status={file.status} />}
              </small>
            )}
          </div>
        </div>
      </Cell>
      {!isNarrow && (
        <>
          <Cell>
            <Status status={file.status} />
          </Cell>
          <Cell>{time}</Cell>
          <Cell>{formatBytes(file.size)}</Cell>
        </>
      )}
      <Cell>
        <MoreButton />
      </Cell>
    </Row>
  );
}
