import { ApolloProvider, useApolloClient, useQuery } from "@apollo/client/react";
import { useEffect, useState, type ReactNode } from "react";
import { AccountDocument, type AccountQuery } from "#graphql";
import { createClient } from "../api/client";
import { LoadFailure } from "../ui/LoadFailure";
import { Spinner } from "../ui/Spinner";
import { UploadQueue } from "../uploads/UploadQueue";
import { signOut } from "./credential";
import { SessionContext } from "./session";

const RETRY_MS = 3000;

/** Gives its children a client and a session, both of which end with the key. */
export function SignedIn({ apiKey, children }: { apiKey: string; children: ReactNode }) {
  const [{ client, close }] = useState(() =>
    createClient(apiKey, () => signOut({ wasRefused: true })),
  );
  useEffect(() => close, [close]);
  return (
    <ApolloProvider client={client}>
      <Account>{children}</Account>
    </ApolloProvider>
  );
}

function Account({ children }: { children: ReactNode }) {
  const { data, error, refetch } = useQuery(AccountDocument, {
    notifyOnNetworkStatusChange: false,
  });
  // A server that is restarting should not need a click.
  useEffect(() => {
    if (!error) return undefined;
    const timer = setInterval(() => void Promise.allSettled([refetch()]), RETRY_MS);
    return () => clearInterval(timer);
  }, [error, refetch]);
  if (data) return <Session account={data}>{children}</Session>;
  return (
    <main className="splash">
      {error ? <LoadFailure error={error} retry={refetch} /> : <Spinner />}
    </main>
  );
}

function Session({ account, children }: { account: AccountQuery; children: ReactNode }) {
  const client = useApolloClient();
  const [uploads] = useState(() => new UploadQueue(client, account.server));
  useEffect(() => () => uploads.clear(), [uploads]);
  return <SessionContext value={{ ...account, uploads }}>{children}</SessionContext>;
}
