import { useApolloClient } from "@apollo/client/react";
import { useRef, useState } from "react";
import { FieldError, Input, Popover, TextField } from "react-aria-components";
import { RenameFileDocument, RenameFolderDocument } from "#graphql";
import { problemOf, resultOf, type Problem } from "../api/problems";
import { isFolder, type Item } from "../files/items";
import { splitName } from "../files/kinds";
import { useText } from "../i18n/language";

const FIELD_HEIGHT = 38;

/** Lies exactly over the item's name. Inside the list, it would lose the arrow keys to it. */
export function RenameField({ item, onClose }: { item: Item; onClose: () => void }) {
  const text = useText();
  const [label] = useState(
    () => document.querySelector(`[data-item="${item.id}"] .file-name`)?.parentElement ?? null,
  );
  const anchor = useRef(label);
  const [name, setName] = useState(item.name);
  const [problem, setProblem] = useState<Problem>();
  const [loading, setLoading] = useState(false);
  const client = useApolloClient();
  const stem = isFolder(item) ? name : splitName(name).stem;

  async function submit(): Promise<void> {
    if (loading) return;
    if (name.trim() === item.name) {
      onClose();
      return;
    }
    const variables = { id: item.id, name };
    const renaming = isFolder(item)
      ? resultOf(client.mutate({ mutation: RenameFolderDocument, variables }), {
          CONFLICT: "NAME_TAKEN",
        })
      : resultOf(client.mutate({ mutation: RenameFileDocument, variables }));
    setLoading(true);
    await renaming.then(onClose, (error: unknown) => setProblem(problemOf(error)));
    setLoading(false);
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
            onFocus={({ target }) => target.setSelectionRange(0, stem.length)}
          />
          <FieldError>{problem && <span role="alert">{text.problems[problem]}</span>}</FieldError>
        </TextField>
      </form>
    </Popover>
  );
}
