import { CombinedGraphQLErrors, ServerError } from "@apollo/client";
import { en } from "../i18n/en";

/** Why something failed: one of the server's codes, or one of the app's own. */
export type Problem = keyof typeof en.problems;

export class ProblemError extends Error {
  constructor(readonly problem: Problem) {
    super(problem);
  }
}

/** For answers that are not GraphQL, such as a proxy's. */
const BY_STATUS: Partial<Record<number, Problem>> = {
  401: "UNAUTHENTICATED",
  408: "NETWORK",
  413: "TOO_LARGE",
  429: "UNAVAILABLE",
  502: "UNAVAILABLE",
  503: "UNAVAILABLE",
  504: "UNAVAILABLE",
  507: "DISK_FULL",
};

export function problemOf(error: unknown): Problem {
  if (error instanceof ProblemError) return error.problem;
  if (ServerError.is(error)) return BY_STATUS[error.statusCode] ?? "INTERNAL";
  if (CombinedGraphQLErrors.is(error)) {
    const code = error.errors[0]?.extensions?.code;
    // A newer server may have codes that this app has no words for.
    return typeof code === "string" && code in en.problems ? (code as Problem) : "INTERNAL";
  }
  // This is all that `fetch` says of a connection that failed.
  return error instanceof TypeError ? "NETWORK" : "INTERNAL";
}
