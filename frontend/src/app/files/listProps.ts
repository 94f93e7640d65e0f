import type { GridListProps, Key } from "react-aria-components";
import type { ListedFileFragment } from "#graphql";

type Selecting = "selectionMode" | "selectionBehavior" | "selectedKeys" | "onSelectionChange";

/** What the table and the grid both take. */
export interface ListProps extends Pick<GridListProps<never>, Selecting | "aria-label"> {
  files: readonly ListedFileFragment[];
  onOpen?: (id: Key) => void;
}
