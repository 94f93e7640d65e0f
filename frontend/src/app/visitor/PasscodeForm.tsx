import { useState } from "react";
import { UnlockShareDocument } from "#graphql";
import { guestClient } from "../api/client";
import { resultOf } from "../api/problems";
import { useAttempt } from "../api/useAttempt";
import { useText } from "../i18n/language";
import { Doorway } from "../session/Doorway";
import { Field, Form } from "../ui/Form";

interface Props {
  token: string;
  /** Given the token to use in the place of the link's own. */
  onUnlocked: (token: string) => void;
}

export function PasscodeForm({ token, onUnlocked }: Props) {
  const { visitor, commands } = useText();
  const [typed, setTyped] = useState("");
  const attempt = useAttempt();
  const passcode = typed.trim();

  async function submit() {
    const result = await resultOf(
      guestClient.mutate({ mutation: UnlockShareDocument, variables: { token, passcode } }),
      { FORBIDDEN: "WRONG_PASSCODE", NOT_FOUND: "LINK_GONE" },
    );
    if (result.token) onUnlocked(result.token);
  }

  return (
    <Doorway title={visitor.locked} hint={visitor.lockedHint}>
      <Form attempt={attempt} onSubmit={submit} action={commands.open} isComplete={passcode !== ""}>
        <Field label={visitor.passcode} autoFocus value={typed} onChange={setTyped} />
      </Form>
    </Doorway>
  );
}
