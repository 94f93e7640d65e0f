import { ProblemError } from "./problems";

const STALL_MS = 60_000;
/** The server syncs a file to its disk before it answers, and a proxy may still be passing it on. */
const ANSWER_MS = 15 * 60_000;

/** What an operation may put in its context's `fetchOptions`. */
export interface FetchOptions extends RequestInit {
  /** Told what share of the body has left, from 0 to 1. */
  onProgress?: (share: number) => void;
}

/** `fetch` cannot report on a body that it is sending, so uploads go by XMLHttpRequest. */
export function fetchWithProgress(url: string, options: FetchOptions): Promise<Response> {
  const { body, headers, signal, onProgress } = options;
  if (!(body instanceof FormData)) return fetch(url, options);

  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    let watchdog: number | undefined;
    const giveUpAfter = (milliseconds: number) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => request.abort(), milliseconds);
    };

    request.upload.onprogress = ({ loaded, total }) => {
      giveUpAfter(loaded < total ? STALL_MS : ANSWER_MS);
      if (total > 0) onProgress?.(loaded / total);
    };
    request.onloadend = (): void => {
      clearTimeout(watchdog);
      const { status, responseText } = request;
      if (status === 0) return reject(new ProblemError("NETWORK"));
      const type = request.getResponseHeader("content-type") ?? "";
      resolve(new Response(responseText || null, { status, headers: { "content-type": type } }));
    };
    signal?.addEventListener("abort", () => request.abort());

    request.open("POST", url);
    new Headers(headers).forEach((value, name) => request.setRequestHeader(name, value));
    giveUpAfter(STALL_MS);
    request.send(body);
  });
}
