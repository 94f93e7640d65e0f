import { makeVar } from "@apollo/client";
import { useReactiveVar } from "@apollo/client/react";
import { Fragment, useEffect, type ReactNode } from "react";

const stackVar = makeVar<{ id: number; dialog: ReactNode }[]>([]);
let lastId = 0;

/** Lays a dialog over whatever is open. It outlasts the menu or the row that asked for it. */
export function openDialog(render: (close: () => void) => ReactNode) {
  const id = ++lastId;
  const close = () => stackVar(stackVar().filter((it) => it.id !== id));
  stackVar([...stackVar(), { id, dialog: render(close) }]);
}

export function Dialogs() {
  useEffect(() => () => void stackVar([]), []);
  return useReactiveVar(stackVar).map(({ id, dialog }) => <Fragment key={id}>{dialog}</Fragment>);
}
