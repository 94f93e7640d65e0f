import { createContext, useRef, useState, type MouseEvent } from "react";
import { Menu, Popover } from "react-aria-components";
import type { Selection } from "../files/useSelection";
import { useText } from "../i18n/language";
import { MenuAction } from "../ui/Menu";
import type { Command } from "./useCommands";

/** What the menu opens beside, and must not cover. */
interface Spot {
  left: number;
  top: number;
  height: number;
}

/** A context, because a list renders each row once and would keep a stale callback. */
export const OpenMenuContext = createContext<((button: Element) => void) | null>(null);

/** One menu serves every row, from its button or from the right mouse button. */
export function useContextMenu(selection: Selection) {
  const [spot, setSpot] = useState<Spot>();

  function open(target: Element, at: Spot) {
    const id = target.closest<HTMLElement>("[data-file]")?.dataset.file;
    if (id === undefined) return false;
    if (!selection.keys.has(id)) selection.set(new Set([id]));
    setSpot(at);
    return true;
  }

  return {
    spot,
    close: () => setSpot(undefined),
    openAt: (button: Element) => {
      const { left, top, height } = button.getBoundingClientRect();
      open(button, { left, top, height });
    },
    onContextMenu: (event: MouseEvent) => {
      // On a touch screen, a long press selects.
      if ((event.nativeEvent as PointerEvent).pointerType === "touch") return;
      if (open(event.target as Element, { left: event.clientX, top: event.clientY, height: 0 }))
        event.preventDefault();
    },
  };
}

export function ContextMenu({
  menu: { spot, close },
  commands,
}: {
  menu: ReturnType<typeof useContextMenu>;
  commands: Command[];
}) {
  const { actions } = useText().list;
  const anchor = useRef<HTMLDivElement>(null);
  if (!spot) return null;
  return (
    <>
      <div ref={anchor} style={{ position: "fixed", ...spot }} />
      <Popover
        className="popover"
        aria-label={actions}
        triggerRef={anchor}
        placement="bottom start"
        offset={2}
        isOpen
        onOpenChange={close}
      >
        <Menu className="menu" aria-label={actions} autoFocus="first" onClose={close}>
          <CommandItems commands={commands} />
        </Menu>
      </Popover>
    </>
  );
}

export function CommandItems({ commands }: { commands: Command[] }) {
  return commands.map(({ run, ...command }) => (
    <MenuAction key={command.label} {...command} onAction={run} />
  ));
}
