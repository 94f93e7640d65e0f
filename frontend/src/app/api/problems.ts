import { CombinedGraphQLErrors, ServerError } from "@apollo/client";
import type { ErrorCode } from "#graphql";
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

/** What a code means for one operation, where the general words would be vague. */
export type Meanings = Partial<Record<ErrorCode, Problem>>;

export interface Refusable {
  error: { code: ErrorCode } | null;
}

/** The `result` of a mutation. A refusal is thrown like any other failure. */
export async function resultOf<T extends Refusable>(
  mutation: Promise<{ data: { result: T } | undefined }>,
  meanings: Meanings = {},
): Promise<T> {
  const result = (await mutation).data?.result;
  if (!result) throw new ProblemError("INTERNAL");
  if (result.error) throw new ProblemError(meanings[result.error.code] ?? result.error.code);
  return result;
}

/** A newer server may have codes that this app has no words for. */
export function knownProblem(code: unknown): Problem | undefined {
  return typeof code === "string" && code in en.problems ? (code as Problem) : undefined;
}

export function problemOfStatus(status: number): Problem {
  return BY_STATUS[status] ?? "INTERNAL";
}

export function problemOf(error: unknown): Problem {
  if (error instanceof ProblemError) return error.problem;
  if (ServerError.is(error)) return problemOfStatus(error.statusCode);
  if (CombinedGraphQLErrors.is(error))
    return knownProblem(error.errors[0]?.extensions?.code) ?? "INTERNAL";
  // This is all that `fetch` says of a connection that failed.
  return error instanceof TypeError ? "NETWORK" : "INTERNAL";
}
