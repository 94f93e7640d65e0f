import { useState } from "react";
import { FieldError, Form, Input, Label, Text, TextField } from "react-aria-components";
import { AccountDocument } from "#graphql";
import logo from "../../logo.svg";
import { createClient } from "../api/client";
import { problemOf, type Problem } from "../api/problems";
import { useText } from "../i18n/language";
import { SettingsMenu } from "../shell/SettingsMenu";
import { Button } from "../ui/Button";
import { Checkbox } from "../ui/Checkbox";
import { isWellFormed, signIn } from "./credential";
import "./session.css";

async function check(key: string): Promise<Problem | undefined> {
  if (!isWellFormed(key)) return "UNAUTHENTICATED";
  const { client, close } = createClient(key);
  return client
    .query({ query: AccountDocument })
    .then(() => undefined, problemOf)
    .finally(close);
}

export function SignIn({ wasRefused }: { wasRefused: boolean }) {
  const text = useText();
  const [key, setKey] = useState("");
  const [remember, setRemember] = useState(false);
  const [isChecking, setChecking] = useState(false);
  const [problem, setProblem] = useState<Problem | undefined>(
    wasRefused ? "UNAUTHENTICATED" : undefined,
  );

  async function submit() {
    setChecking(true);
    const found = await check(key.trim());
    setChecking(false);
    setProblem(found);
    if (!found) signIn(key.trim(), { remember });
  }

  return (
    <main className="splash sign-in">
      <title>{`${text.signIn.submit} – Satchel`}</title>
      <div className="sign-in-settings">
        <SettingsMenu />
      </div>
      <Form
        validationBehavior="aria"
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
      >
        <img src={logo} alt="" />
        <h1>{text.signIn.title}</h1>
        <TextField
          className="field"
          type="password"
          value={key}
          onChange={setKey}
          isInvalid={problem !== undefined}
          autoFocus
        >
          <Label>{text.signIn.key}</Label>
          <Input autoComplete="current-password" />
          <FieldError>{problem && <span role="alert">{text.problems[problem]}</span>}</FieldError>
          <Text slot="description">{text.signIn.hint}</Text>
        </TextField>
        <Checkbox isSelected={remember} onChange={setRemember}>
          {text.signIn.remember}
        </Checkbox>
        <Button type="submit" variant="primary" isDisabled={!key.trim()} isPending={isChecking}>
          {text.signIn.submit}
        </Button>
      </Form>
    </main>
  );
}
