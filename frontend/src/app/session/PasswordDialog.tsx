import { useApolloClient } from "@apollo/client/react";
import { useState } from "react";
import { ChangePasswordDocument } from "#graphql";
import { resultOf } from "../api/problems";
import { useAttempt } from "../api/useAttempt";
import { useText } from "../i18n/language";
import { Field, Form } from "../ui/Form";
import { Modal } from "../ui/Modal";
import { toast } from "../ui/Toasts";
import { useSession } from "./session";
import { useNewPassword } from "./useNewPassword";

export function PasswordDialog({ onClose }: { onClose: () => void }) {
  const { password: text } = useText();
  const client = useApolloClient();
  const { username } = useSession().viewer;
  const [current, setCurrent] = useState("");
  const password = useNewPassword();
  const attempt = useAttempt();

  async function submit() {
    const variables = { current, new: password.read() };
    await resultOf(client.mutate({ mutation: ChangePasswordDocument, variables }), {
      FORBIDDEN: "WRONG_PASSWORD",
    });
    onClose();
    toast(text.changed);
  }

  return (
    <Modal title={text.change} isDismissable={false} onClose={onClose}>
      <Form
        attempt={attempt}
        onSubmit={submit}
        action={text.change}
        isComplete={current !== "" && password.isComplete}
        canCancel
      >
        {/* Tells a password manager which entry to update. */}
        <input hidden readOnly autoComplete="username" value={username ?? ""} />
        <Field
          label={text.current}
          type="password"
          autoComplete="current-password"
          autoFocus
          value={current}
          onChange={setCurrent}
        />
        {password.fields}
      </Form>
    </Modal>
  );
}
