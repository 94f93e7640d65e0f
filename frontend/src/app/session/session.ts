import { createContext, use } from "react";
import type { AccountQuery } from "#graphql";
import type { UploadQueue } from "../uploads/UploadQueue";

export interface Session extends AccountQuery {
  uploads: UploadQueue;
  canEdit: boolean;
  isAdmin: boolean;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error("Nobody is signed in.");
  return session;
}
