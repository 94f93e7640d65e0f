import { useQuery } from "@apollo/client/react";
import { useState } from "react";
import { AcceptInvitationDocument, InvitationDocument, type InvitationQuery } from "#graphql";
import { guestClient } from "../api/client";
import { resultOf } from "../api/problems";
import { useAttempt } from "../api/useAttempt";
import { useText } from "../i18n/language";
import { Button } from "../ui/Button";
import { Field, Form } from "../ui/Form";
import { dropFragment } from "../view/fragment";
import { adoptCookie } from "./credential";
import { Doorway } from "./Doorway";
import { Splash } from "./Splash";
import { useNewPassword } from "./useNewPassword";

/** Where an invitation, a reset link or a new organization's setup link leads. */
export default function InvitationPage({ token }: { token: string }) {
  const { invitation: text } = useText();
  const { data, error, refetch } = useQuery(InvitationDocument, {
    client: guestClient,
    variables: { token },
    fetchPolicy: "no-cache",
  });
  if (!data) return <Splash error={error} retry={refetch} />;
  if (data.invitation) return <Acceptance token={token} invitation={data.invitation} />;
  return (
    <Doorway title={text.gone} hint={text.goneHint}>
      <Button variant="primary" onPress={dropFragment}>
        {text.toDrive}
      </Button>
    </Doorway>
  );
}

interface Props {
  token: string;
  invitation: NonNullable<InvitationQuery["invitation"]>;
}

function Acceptance({ token, invitation }: Props) {
  const { invitation: text, signIn, roles } = useText();
  const isReset = invitation.username !== null;
  const [name, setName] = useState(invitation.name);
  const [username, setUsername] = useState(invitation.username ?? "");
  const password = useNewPassword({ autoFocus: isReset });
  const attempt = useAttempt();

  async function submit() {
    const chosen = isReset ? {} : { name: name.trim(), username: username.trim() };
    const variables = { token, password: password.read(), ...chosen };
    const { viewer } = await resultOf(
      guestClient.mutate({ mutation: AcceptInvitationDocument, variables }),
      { CONFLICT: "USERNAME_TAKEN", INVALID_INPUT: "INVALID_USERNAME", NOT_FOUND: "LINK_GONE" },
    );
    if (viewer) adoptCookie(viewer.id);
    dropFragment();
  }

  return (
    <Doorway
      title={isReset ? text.resetTitle : text.title(invitation.organizationName)}
      hint={isReset ? invitation.organizationName : text.role(roles.names[invitation.role])}
    >
      <Form
        attempt={attempt}
        onSubmit={submit}
        action={isReset ? text.reset : text.join}
        isComplete={password.isComplete && name.trim() !== "" && username.trim() !== ""}
      >
        {!isReset && (
          <Field label={text.name} autoComplete="name" value={name} onChange={setName} />
        )}
        <Field
          label={signIn.username}
          hint={isReset ? undefined : text.usernameHint}
          autoComplete="username"
          autoFocus={!isReset}
          isReadOnly={isReset}
          value={username}
          onChange={setUsername}
        />
        {password.fields}
      </Form>
    </Doorway>
  );
}
