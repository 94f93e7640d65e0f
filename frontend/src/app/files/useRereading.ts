import { useApolloClient } from "@apollo/client/react";
import { useEffect, useRef } from "react";
import { delayWhen, from, mergeMap, repeat, retry, switchMap, take, timer } from "rxjs";
import { FileEventsDocument } from "#graphql";

/** How long a change waits for others to join it. The wait doubles while they keep coming. */
const SHORTEST_MS = 300;
const LONGEST_MS = 4000;
const AGAIN_MS = 3000;

/**
 * Keeps a page of files live. Only the server can tell where a change falls in a sorted, filtered
 * page, so this waits for the first event after the page was read and then reads it again, which
 * gives the next cursor. No change is missed, and ten thousand of them cost a few readings. An
 * expired cursor arrives as a result too, and has the same cure.
 */
export function useRereading(
  filesCursor: string | undefined,
  foldersCursor: string | undefined,
  reread: () => Promise<unknown>,
) {
  const client = useApolloClient();
  const wait = useRef(0);

  useEffect(() => {
    if (filesCursor === undefined) return undefined;
    const since = performance.now();
    const settle = () => {
      const isBusy = performance.now() - since < SHORTEST_MS;
      wait.current = Math.min(Math.max(isBusy ? 2 * wait.current : 0, SHORTEST_MS), LONGEST_MS);
      return timer(wait.current);
    };
    // A change may fall between the readings of the files and of the folders.
    const watching = from(new Set([filesCursor, foldersCursor ?? filesCursor]))
      .pipe(
        mergeMap((after) =>
          client.subscribe({
            query: FileEventsDocument,
            variables: { after },
            fetchPolicy: "no-cache",
          }),
        ),
        take(1),
        delayWhen(settle),
        switchMap(() => reread()),
        retry({ delay: AGAIN_MS }),
        repeat({ delay: AGAIN_MS }),
      )
      .subscribe();
    return () => watching.unsubscribe();
  }, [client, filesCursor, foldersCursor, reread]);
}
