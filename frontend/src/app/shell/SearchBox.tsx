import { Search, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useText } from "../i18n/language";
import { IconButton } from "../ui/Button";
import { useShortcut } from "../ui/useShortcut";
import { changeView, useView } from "../view/view";

const PAUSE_MS = 150;

export function SearchBox() {
  const text = useText();
  const view = useView();
  const { search } = view;
  // From a page that has no search of its own, it leads to the files.
  const section = view.section === "trash" || view.section === "people" ? view.section : "files";
  const label = text.search.placeholder[view.folder ? "folder" : section];
  const input = useRef<HTMLInputElement>(null);
  /** What has been typed but is not in the URL yet. */
  const [draft, setDraft] = useState<string>();
  // The letters of an input method's unfinished word are not what the person is looking for.
  const [isComposing, setComposing] = useState(false);
  const value = draft ?? search;

  useShortcut("/", () => input.current?.select());
  useEffect(() => {
    if (draft === undefined || isComposing) return undefined;
    const timer = setTimeout(() => {
      // One search is one step in the history, however many letters it took.
      changeView({ section, search: draft }, { replace: search !== "" });
      setDraft(undefined);
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft, isComposing, search, section]);

  return (
    <div className="search-box" role="search">
      <Search />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        autoComplete="off"
        spellCheck={false}
        value={value}
        onChange={(event) => setDraft(event.target.value)}
        onCompositionStart={() => setComposing(true)}
        onCompositionEnd={() => setComposing(false)}
      />
      {value && (
        <IconButton
          icon={X}
          label={text.search.clear}
          onPress={() => {
            setDraft("");
            input.current?.focus();
          }}
        />
      )}
    </div>
  );
}
