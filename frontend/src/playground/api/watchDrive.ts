import { KeyRefused, request } from "./http";
import { socketClient } from "./socket";

export interface DriveFile {
  id: string;
  name: string;
  size: number;
  status: string;
  failure: string | null;
  downloadUrl: string | null;
}

export interface Snapshot {
  viewer: { role: string; organization: { name: string } };
  files: { eventCursor: string; totalCount: number; nodes: DriveFile[] };
}

export interface Progress {
  key: string | null;
  index: number;
  name: string;
  phase: string;
  bytesDone: number;
  bytesTotal: number | null;
}

export interface Watcher {
  snapshot: (snapshot: Snapshot) => void;
  progress: (progress: Progress) => void;
  lost: (why: "refused" | "offline") => void;
}

const SNAPSHOT = `query PlaygroundSnapshot {
  viewer { role organization { name } }
  files(first: 8) { eventCursor totalCount nodes { id name size status failure downloadUrl } }
}`;
const EVENTS = `subscription PlaygroundEvents($after: String) {
  fileEvents(after: $after) { cursor }
}`;
const PROGRESS = `subscription PlaygroundProgress {
  uploadProgress { key index name phase bytesDone bytesTotal }
}`;

const TYPING_PAUSE_MS = 200;
const REFRESH_PAUSE_MS = 100;
const RETRY_PAUSE_MS = 2000;

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Reports the newest files and uploads in flight until aborted, reconnecting as needed. */
export async function watchDrive(key: string, watcher: Watcher, signal: AbortSignal) {
  const stopped = () => signal.aborted;
  await pause(TYPING_PAUSE_MS);
  while (!stopped()) {
    try {
      await follow(key, watcher, signal);
    } catch (error) {
      if (stopped()) return;
      watcher.lost(error instanceof KeyRefused ? "refused" : "offline");
      if (error instanceof KeyRefused) return;
    }
    await pause(RETRY_PAUSE_MS);
  }
}

async function follow(key: string, watcher: Watcher, signal: AbortSignal) {
  const refresh = async () => {
    const snapshot = await request<Snapshot>({ query: SNAPSHOT }, key);
    signal.throwIfAborted();
    watcher.snapshot(snapshot);
    return snapshot;
  };
  const after = (await refresh()).files.eventCursor;

  // Events only mark the list as stale, so a burst of them costs one request.
  const feed = { stale: false, open: true };
  const close = () => (feed.open = false);
  const ends = { error: close, complete: close };
  const socket = socketClient(key);
  const subscriptions = [
    socket.subscribe(
      { query: EVENTS, variables: { after } },
      { ...ends, next: () => (feed.stale = true) },
    ),
    socket.subscribe<{ uploadProgress: Progress }>(
      { query: PROGRESS },
      {
        ...ends,
        next({ data }) {
          if (data && !signal.aborted) watcher.progress(data.uploadProgress);
        },
      },
    ),
  ];
  try {
    while (feed.open) {
      await pause(REFRESH_PAUSE_MS);
      signal.throwIfAborted();
      if (!feed.stale) continue;
      feed.stale = false;
      await refresh();
    }
    throw new Error("The subscription ended.");
  } finally {
    subscriptions.forEach((unsubscribe) => unsubscribe());
  }
}
