import { ApolloProvider, useApolloClient, useQuery } from "@apollo/client/react";
import { useEffect, useState, type ReactNode } from "react";
import { AccountDocument, type AccountQuery } from "#graphql";
import { bearer, COOKIE_HEADERS, createClient, type Headers } from "../api/client";
import { UploadQueue } from "../uploads/UploadQueue";
import { dropRefused, type Credential } from "./credential";
import { SessionContext } from "./session";
import { Splash } from "./Splash";

const RETRY_MS = 3000;

/** Gives its children a client and a session, both of which end with the credential. */
export function SignedIn(props: { credential: Credential; children: ReactNode }) {
  const { credential, children } = props;
  const headers = credential.kind === "key" ? bearer(credential.key) : COOKIE_HEADERS;
  const [{ client, close }] = useState(() => createClient(headers, () => dropRefused(credential)));
  useEffect(() => close, [close]);
  return (
    <ApolloProvider client={client}>
      <Account headers={headers}>{children}</Account>
    </ApolloProvider>
  );
}

interface Props {
  headers: Headers;
  children: ReactNode;
}

function Account(props: Props) {
  const { data, previousData, error, refetch } = useQuery(AccountDocument, {
    notifyOnNetworkStatusChange: false,
  });
  // A server that is restarting should not need a click.
  useEffect(() => {
    if (!error) return undefined;
    const timer = setInterval(() => void Promise.allSettled([refetch()]), RETRY_MS);
    return () => clearInterval(timer);
  }, [error, refetch]);
  const account = data ?? previousData;
  if (!account) return <Splash error={error} retry={refetch} />;
  return <Session key={account.viewer.id} account={account} {...props} />;
}

function Session({ account, headers, children }: Props & { account: AccountQuery }) {
  const client = useApolloClient();
  const [uploads] = useState(() => new UploadQueue(client, headers, account));
  useEffect(() => () => uploads.stop(), [uploads]);
  const { role } = account.viewer;
  const session = { ...account, uploads, canEdit: role !== "VIEWER", isAdmin: role === "ADMIN" };
  return <SessionContext value={session}>{children}</SessionContext>;
}
