import { useQuery, useReactiveVar } from "@apollo/client/react";
import { useEffect } from "react";
import { FilesDocument } from "#graphql";
import { connectedVar } from "../api/socket";
import { filterOf } from "../view/filter";
import { changeView, type View } from "../view/view";
import { useRereading } from "./useRereading";

/** Without the socket, no events arrive. */
const POLL_MS = 3000;
/** Signed links last at least an hour. */
const RENEW_LINKS_MS = 20 * 60_000;

/** The view's page of files, kept current unless it is `paused`. */
export function useFiles(view: View, { paused }: { paused: boolean }) {
  const pageSize = Number(view.size);
  const isConnected = useReactiveVar(connectedVar);
  const { data, previousData, error, refetch } = useQuery(FilesDocument, {
    variables: {
      filter: filterOf(view),
      orderBy: { field: view.sort, direction: view.direction },
      first: pageSize,
      offset: (view.page - 1) * pageSize,
    },
    // A page that was left has not been kept current.
    fetchPolicy: "network-only",
    nextFetchPolicy: "cache-first",
    pollInterval: isConnected ? RENEW_LINKS_MS : POLL_MS,
    notifyOnNetworkStatusChange: false,
  });

  useRereading(paused ? undefined : (data ?? previousData)?.files.eventCursor, refetch);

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
