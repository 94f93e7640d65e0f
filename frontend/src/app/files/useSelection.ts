import { useState } from "react";
import type { Key, Selection as Keys } from "react-aria-components";
import type { ListedFileFragment } from "#graphql";
import { listingOf, type View } from "../view/view";

const NOTHING = { keys: new Set<Key>(), allMatching: false };

/** The ticked files of the present page, or everything that the filter matches. */
export function useSelection(view: View, listed: readonly ListedFileFragment[]) {
  const scope = listingOf(view);
  const [state, setState] = useState({ scope, ...NOTHING });
  if (state.scope !== scope) setState({ scope, ...NOTHING });

  // A file that has left the page is not acted on unseen.
  const files = listed.filter(({ id }) => state.allMatching || state.keys.has(id));
  return {
    files,
    keys: new Set(files.map(({ id }) => id)),
    allMatching: state.allMatching,
    set: (keys: Keys) => {
      // Spelled out, because a file that arrives later was not among "all".
      const ids = keys === "all" ? new Set(listed.map(({ id }) => id)) : keys;
      setState({ scope, keys: ids, allMatching: false });
    },
    selectAllMatching: () => setState({ scope, ...NOTHING, allMatching: true }),
    clear: () => setState({ scope, ...NOTHING }),
  };
}

export type Selection = ReturnType<typeof useSelection>;
