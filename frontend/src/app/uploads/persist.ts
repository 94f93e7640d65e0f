import { HEALTH_ENDPOINT } from "../../common/urls";
import { problemOf, ProblemError, type Problem } from "../api/problems";
import { backOff } from "../api/wait";
import type { Upload } from "./Upload";

const PASSING: readonly Problem[] = ["NETWORK", "UNAVAILABLE", "RATE_LIMITED", "INTERNAL"];
/** A request that keeps failing while the server is up will not be cured by waiting. */
const TRIES_WHILE_UP = 8;

/** `crypto.randomUUID` is absent on plain HTTP. */
function newKey(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(36)).join("-");
}

function serverIsUp(): Promise<boolean> {
  const options = { cache: "no-store", signal: AbortSignal.timeout(5000) } as const;
  return fetch(HEALTH_ENDPOINT, options).then(
    ({ ok }) => ok,
    () => false,
  );
}

/** The browser reports a file that changed under it as a network fault. */
async function failUnreadable(uploads: Upload[]): Promise<boolean> {
  const probes = uploads.map((upload) =>
    upload.job.file
      .slice(0, 1)
      .arrayBuffer()
      .then(
        () => false,
        () => {
          upload.fail("UNREADABLE");
          return true;
        },
      ),
  );
  return (await Promise.all(probes)).includes(true);
}

/**
 * Repeats one request until it is answered, for as long as the server is away. Every try has the
 * same Idempotency-Key, so one whose answer was lost makes no second file.
 */
export async function persist<T>(uploads: Upload[], request: (key: string) => Promise<T>) {
  const key = newKey();
  const isAbandoned = () => uploads.every((upload) => upload.hasEnded);
  const bytesKept = () => uploads[0]?.job.unfinished?.bytesSent ?? 0;
  let furthest = bytesKept();
  for (let tries = 1; ; tries++) {
    try {
      return { key, answer: await request(key) };
    } catch (error) {
      if (isAbandoned() || !PASSING.includes(problemOf(error))) throw error;
      // A resumable upload that gets further each time will arrive in the end.
      if (bytesKept() > furthest) [tries, furthest] = [1, bytesKept()];
      if (tries === TRIES_WHILE_UP) throw error;
      if (await failUnreadable(uploads)) throw new ProblemError("INTERRUPTED");

      uploads.forEach((upload) => upload.enter("reconnecting"));
      await backOff(tries - 1);
      for (let probes = 0; !isAbandoned() && !(await serverIsUp()); probes++) {
        tries = 0;
        await backOff(probes);
      }
      if (isAbandoned()) throw error;
    }
  }
}
