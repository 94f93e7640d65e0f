import { useEffect, useState } from "react";
import { watchDrive, type Progress, type Snapshot, type Watcher } from "../api/watchDrive";

export type Drive =
  | { state: "no-key" | "checking" | "refused" | "offline" }
  | ({ state: "live"; receiving: Progress[] } & Snapshot);

/** What the server says of this key and its organization's newest files, kept current. */
export function useDrive(key: string): Drive {
  const [known, setKnown] = useState<{ key: string; drive: Drive }>();

  useEffect(() => {
    if (!key) return undefined;
    let snapshot: Snapshot | undefined;
    const receiving = new Map<string, Progress>();
    const publish = () => {
      if (!snapshot) return;
      setKnown({ key, drive: { state: "live", receiving: [...receiving.values()], ...snapshot } });
    };
    const watcher: Watcher = {
      snapshot(latest) {
        snapshot = latest;
        publish();
      },
      progress(progress) {
        if (progress.phase === "RECEIVING") receiving.set(progressId(progress), progress);
        else receiving.delete(progressId(progress));
        publish();
      },
      lost(state) {
        receiving.clear();
        setKnown({ key, drive: { state } });
      },
    };
    const controller = new AbortController();
    void watchDrive(key, watcher, controller.signal);
    return () => controller.abort();
  }, [key]);

  if (!key) return { state: "no-key" };
  return known?.key === key ? known.drive : { state: "checking" };
}

export function progressId({ key, index, name }: Progress): string {
  return `${key ?? ""}/${index}/${name}`;
}
