import type { ReactNode } from "react";
import { Input, Label, Text, TextField, type TextFieldProps } from "react-aria-components";
import type { Attempt } from "../api/useAttempt";
import { useText } from "../i18n/language";
import { Button } from "./Button";

interface FormProps {
  attempt: Attempt;
  onSubmit: () => Promise<unknown>;
  /** What the button says. */
  action: string;
  isComplete?: boolean;
  /** In a dialog, it adds a button that closes it. */
  canCancel?: boolean;
  children?: ReactNode;
}

export function Form(props: FormProps) {
  const { attempt, onSubmit, action, isComplete = true, canCancel, children } = props;
  const { common, problems } = useText();
  return (
    <form
      className="form"
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        if (isComplete) attempt.run(onSubmit);
      }}
    >
      {children}
      {attempt.problem && (
        <p className="problem" role="alert">
          {problems[attempt.problem]}
        </p>
      )}
      <footer>
        {canCancel && <Button slot="close">{common.cancel}</Button>}
        <Button
          type="submit"
          variant="primary"
          isDisabled={!isComplete}
          isPending={attempt.isPending}
        >
          {action}
        </Button>
      </footer>
    </form>
  );
}

export function Field({
  label,
  hint,
  ...props
}: TextFieldProps & { label: string; hint?: string }) {
  return (
    <TextField className="field" autoComplete="off" {...props}>
      <Label>{label}</Label>
      <Input spellCheck={false} autoCapitalize="none" />
      {hint && <Text slot="description">{hint}</Text>}
    </TextField>
  );
}
