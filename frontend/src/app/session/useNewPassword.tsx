import { useState } from "react";
import { ProblemError } from "../api/problems";
import { useText } from "../i18n/language";
import { Field } from "../ui/Form";

const [SHORTEST, LONGEST] = [8, 256];

/** Asks twice, because only an admin can help someone who mistyped it. */
export function useNewPassword({ autoFocus = false } = {}) {
  const { password: text } = useText();
  const [first, setFirst] = useState("");
  const [second, setSecond] = useState("");
  const both = { type: "password", autoComplete: "new-password" };

  return {
    isComplete: first !== "" && second !== "",
    /** Throws if the server would refuse it, or the two differ. */
    read() {
      const { length } = Array.from(first);
      if (length < SHORTEST || length > LONGEST) throw new ProblemError("PASSWORD_LENGTH");
      if (first !== second) throw new ProblemError("PASSWORDS_DIFFER");
      return first;
    },
    fields: (
      <>
        <Field
          {...both}
          label={text.new}
          hint={text.hint}
          autoFocus={autoFocus}
          value={first}
          onChange={setFirst}
        />
        <Field {...both} label={text.again} value={second} onChange={setSecond} />
      </>
    ),
  };
}
