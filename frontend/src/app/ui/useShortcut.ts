import { useEffect, useEffectEvent } from "react";

/** With one of these on the page, keys belong to typing or to something that lies over it. */
const BUSY = 'input:not([type="checkbox"], [type="file"]):focus, select:focus, .popover, .scrim';

/** A key press as menus write it: "F2", "Delete", "Ctrl+Z". The Command key counts as Ctrl. */
function nameOf({ key, ctrlKey, metaKey, altKey }: KeyboardEvent): string {
  // On a Mac, the key that is marked "delete" sends Backspace.
  const name = key === "Backspace" ? "Delete" : key.length === 1 ? key.toUpperCase() : key;
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${altKey ? "Alt+" : ""}${name}`;
}

/** Runs the action that `find` gives for a key that is pressed anywhere on the page. */
export function useShortcuts(find: (shortcut: string) => (() => void) | undefined) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.repeat || event.isComposing || document.querySelector(BUSY)) return;
    const action = find(nameOf(event));
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
  useEffect(() => {
    // Captured, or the list would take the key for the start of a file's name.
    addEventListener("keydown", onKeyDown, true);
    return () => removeEventListener("keydown", onKeyDown, true);
  }, []);
}

export function useShortcut(shortcut: string, action: () => void) {
  useShortcuts((pressed) => (pressed === shortcut ? action : undefined));
}
