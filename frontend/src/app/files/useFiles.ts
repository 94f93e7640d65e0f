import { useQuery, useReactiveVar } from "@apollo/client/react";
import { useEffect } from "react";
import { defer, delay, repeat, retry, switchMap, take } from "rxjs";
import { FileEventsDocument, FilesDocument } from "#graphql";
import { connectedVar } from "../api/socket";
import { filterOf } from "../view/filter";
import { changeView, type View } from "../view/view";

/** Gathers a burst of changes into one reading. */
const SETTLE_MS = 400;
const AGAIN_MS = 3000;
/** Signed links last at least an hour. */
const RENEW_LINKS_MS = 20 * 60_000;

/** The view's page of files, kept current unless it is `paused`. */
export function useFiles(view: View, { paused }: { paused: boolean }) {
  const pageSize = Number(view.size);
  const isConnected = useReactiveVar(connectedVar);
  const { client, data, previousData, error, refetch } = useQuery(FilesDocument, {
    variables: {
      filter: filterOf(view),
      orderBy: { field: view.sort, direction: view.direction },
      first: pageSize,
      offset: (view.page - 1) * pageSize,
    },
    // A page that was left has not been kept current.
    fetchPolicy: "network-only",
    nextFetchPolicy: "cache-first",
    pollInterval: isConnected ? RENEW_LINKS_MS : AGAIN_MS,
  });

  // Only the server can tell where a change falls in a sorted, filtered page. So this waits for
  // the first event after the page was read, and reads it again, which gives the next cursor.
  // No change is missed, and ten thousand of them cost a few readings. An expired cursor arrives
  // as a result too, and has the same cure.
  const after = (data ?? previousData)?.files.eventCursor;
  useEffect(() => {
    if (after === undefined || paused) return undefined;
    const watching = defer(() =>
      client.subscribe({
        query: FileEventsDocument,
        variables: { after },
        fetchPolicy: "no-cache",
      }),
    )
      .pipe(
        take(1),
        delay(SETTLE_MS),
        switchMap(() => refetch()),
        retry({ delay: AGAIN_MS }),
        repeat({ delay: AGAIN_MS }),
      )
      .subscribe();
    return () => watching.unsubscribe();
  }, [client, after, paused, refetch]);

  const lastPage = data && Math.max(Math.ceil(data.files.totalCount / pageSize), 1);
  const isPastEnd = lastPage !== undefined && view.page > lastPage;
  useEffect(() => {
    if (isPastEnd) changeView({ page: lastPage }, { replace: true });
  }, [isPastEnd, lastPage]);

  return {
    /** While another page loads, the last one stays. */
    page: isPastEnd ? undefined : (data ?? (error ? undefined : previousData))?.files,
    isStale: !data,
    error,
    refetch,
  };
}
