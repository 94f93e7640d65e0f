import { useMutation } from "@apollo/client/react";
import { useRef, useState } from "react";
import { FieldError, Input, Popover, TextField } from "react-aria-components";
import { RenameFileDocument, type ListedFileFragment } from "#graphql";
import { dataOf } from "../api/client";
import { problemOf, type Problem } from "../api/problems";
import { splitName } from "../files/kinds";
import { useText } from "../i18n/language";

const FIELD_HEIGHT = 38;

/** Lies exactly over the file's name. Inside the list, it would lose the arrow keys to it. */
export function RenameField({ file, onClose }: { file: ListedFileFragment; onClose: () => void }) {
  const text = useText();
  const [label] = useState(
    () => document.querySelector(`[data-file="${file.id}"] .file-name`)?.parentElement ?? null,
  );
  const anchor = useRef(label);
  const [name, setName] = useState(file.name);
  const [problem, setProblem] = useState<Problem>();
  const [rename, { loading }] = useMutation(RenameFileDocument);

  async function submit(): Promise<void> {
    if (loading) return;
    if (name.trim() === file.name) {
      onClose();
      return;
    }
    const found = await dataOf(rename({ variables: { id: file.id, name } })).then(
      ({ renameFile }) => renameFile.error?.code,
      problemOf,
    );
    if (found) setProblem(found);
    else onClose();
  }

  return (
    <Popover
      className="popover rename"
      aria-label={text.commands.rename}
      triggerRef={anchor}
      placement="bottom start"
      offset={-((label?.offsetHeight ?? 0) + FIELD_HEIGHT) / 2}
      crossOffset={-10}
      shouldFlip={false}
      isOpen
      // A click elsewhere keeps the new name, unless that has been refused.
      onOpenChange={() => (problem ? onClose() : void submit())}
      isKeyboardDismissDisabled
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
      >
        <TextField
          className="field"
          aria-label={text.rename.label}
          validationBehavior="aria"
          isInvalid={problem !== undefined}
          isReadOnly={loading}
          autoFocus
          value={name}
          onChange={(typed) => {
            setName(typed);
            setProblem(undefined);
          }}
          onKeyDown={({ key, nativeEvent }) => {
            // An input method uses Escape to drop its unfinished word.
            if (key === "Escape" && !nativeEvent.isComposing) onClose();
          }}
        >
          <Input
            style={{ height: FIELD_HEIGHT }}
            spellCheck={false}
            onFocus={({ target }) => target.setSelectionRange(0, splitName(name).stem.length)}
          />
          <FieldError>{problem && <span role="alert">{text.problems[problem]}</span>}</FieldError>
        </TextField>
      </form>
    </Popover>
  );
}
