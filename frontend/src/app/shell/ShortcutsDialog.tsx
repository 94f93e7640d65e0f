import { Dialog, Heading, Modal, ModalOverlay } from "react-aria-components";
import { useText } from "../i18n/language";
import { Button } from "../ui/Button";

export function ShortcutsDialog({ onClose }: { onClose: () => void }) {
  const { shortcuts, commands, common, list } = useText();
  const rows = {
    "/": shortcuts.search,
    "↑ ↓": shortcuts.move,
    "Shift+↑ Shift+↓": shortcuts.extend,
    "Ctrl+A": shortcuts.all,
    Esc: list.clearSelection,
    Enter: commands.preview,
    F2: commands.rename,
    Delete: commands.trash,
    "Ctrl+Z": common.undo,
    "Shift+F10": list.more,
  };
  return (
    <ModalOverlay className="scrim" isOpen isDismissable onOpenChange={onClose}>
      <Modal className="modal">
        <Dialog>
          <Heading slot="title">{shortcuts.title}</Heading>
          <dl className="shortcuts">
            {Object.entries(rows).map(([keys, meaning]) => (
              <div key={keys}>
                <dt>{meaning}</dt>
                <dd>
                  {keys.split(" ").map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
          <footer>
            <Button slot="close">{common.close}</Button>
          </footer>
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}
