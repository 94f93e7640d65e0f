import type { Upload } from "./Upload";

export function summarize(uploads: readonly Upload[]) {
  const sum = { unsent: 0, storing: 0, sent: 0, instant: 0, failed: 0, cancelled: 0 };
  let [bytesTotal, bytesDone, bytesSent] = [0, 0, 0];
  for (const { phase, size, canCancel, canRetry, fileId, bytesDone: bytes } of uploads) {
    if (phase === "instant" || phase === "failed" || phase === "cancelled") sum[phase]++;
    else if (phase === "stored") sum.sent++;
    else sum[canCancel ? "unsent" : "storing"]++;

    if (canRetry) continue;
    const arrived = fileId ? size : phase === "sending" ? bytes : 0;
    bytesTotal += size;
    bytesDone += arrived;
    if (phase !== "instant") bytesSent += arrived;
  }
  return { ...sum, bytesTotal, bytesDone, bytesSent };
}

export type Summary = ReturnType<typeof summarize>;
