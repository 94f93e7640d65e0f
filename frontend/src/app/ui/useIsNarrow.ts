import { makeVar } from "@apollo/client";
import { useReactiveVar } from "@apollo/client/react";

// The style sheets change at the same width.
const query = matchMedia("(max-width: 760px)");
const narrowVar = makeVar(query.matches);
query.addEventListener("change", ({ matches }) => narrowVar(matches));

export function useIsNarrow(): boolean {
  return useReactiveVar(narrowVar);
}
