import { useState } from "react";
import { AccountDocument, SignInDocument } from "#graphql";
import { bearer, guestClient } from "../api/client";
import { problemOf, ProblemError, resultOf } from "../api/problems";
import { useAttempt } from "../api/useAttempt";
import { useText } from "../i18n/language";
import { Button } from "../ui/Button";
import { Checkbox } from "../ui/Checkbox";
import { Field, Form } from "../ui/Form";
import { adoptCookie, adoptKey, isWellFormed, type Refusal } from "./credential";
import { Doorway } from "./Doorway";

export function SignIn({ refusal }: { refusal?: Refusal }) {
  const { signIn: text } = useText();
  const [way, setWay] = useState({ usesKey: refusal === "KEY_REFUSED", refusal });
  const Way = way.usesKey ? KeyForm : PasswordForm;
  return (
    <Doorway title={text.title}>
      <Way refusal={way.refusal} />
      <Button onPress={() => setWay({ usesKey: !way.usesKey, refusal: undefined })}>
        {way.usesKey ? text.withPassword : text.withKey}
      </Button>
    </Doorway>
  );
}

function PasswordForm({ refusal }: { refusal?: Refusal }) {
  const { signIn: text } = useText();
  const [username, setUsername] = useState("");
  const [password, setPassword] = useState("");
  const [remember, setRemember] = useState(false);
  const attempt = useAttempt(refusal);

  async function submit() {
    const variables = { username: username.trim(), password, remember };
    const { viewer } = await resultOf(guestClient.mutate({ mutation: SignInDocument, variables }), {
      FORBIDDEN: "WRONG_SIGN_IN",
    });
    if (viewer) adoptCookie(viewer.id);
  }

  const isComplete = username.trim() !== "" && password !== "";
  return (
    <Form attempt={attempt} onSubmit={submit} action={text.submit} isComplete={isComplete}>
      <Field
        label={text.username}
        autoComplete="username"
        autoFocus
        value={username}
        onChange={setUsername}
      />
      <Field
        label={text.password}
        hint={text.forgotten}
        type="password"
        autoComplete="current-password"
        value={password}
        onChange={setPassword}
      />
      <Checkbox isSelected={remember} onChange={setRemember}>
        {text.remember}
      </Checkbox>
    </Form>
  );
}

async function checkKey(key: string) {
  if (!isWellFormed(key)) throw new ProblemError("KEY_REFUSED");
  const context = { headers: bearer(key) };
  try {
    await guestClient.query({ query: AccountDocument, context, fetchPolicy: "no-cache" });
  } catch (error) {
    throw problemOf(error) === "UNAUTHENTICATED" ? new ProblemError("KEY_REFUSED") : error;
  }
}

function KeyForm({ refusal }: { refusal?: Refusal }) {
  const { signIn: text } = useText();
  const [typed, setTyped] = useState("");
  const [remember, setRemember] = useState(false);
  const attempt = useAttempt(refusal);
  const key = typed.trim();

  async function submit() {
    await checkKey(key);
    adoptKey(key, { remember });
  }

  return (
    <Form attempt={attempt} onSubmit={submit} action={text.submit} isComplete={key !== ""}>
      <Field
        label={text.key}
        hint={text.keyHint}
        type="password"
        autoFocus
        value={typed}
        onChange={setTyped}
      />
      <Checkbox isSelected={remember} onChange={setRemember}>
        {text.remember}
      </Checkbox>
    </Form>
  );
}
