import { useText } from "../i18n/language";
import { useSession } from "../session/session";
import { Button } from "../ui/Button";
import { Modal } from "../ui/Modal";

export function ShortcutsDialog({ onClose }: { onClose: () => void }) {
  const { shortcuts, commands, common, list } = useText();
  const { canEdit } = useSession();
  const rows = {
    "/": shortcuts.search,
    "↑ ↓": shortcuts.move,
    "Shift+↑ Shift+↓": shortcuts.extend,
    "Ctrl+A": shortcuts.all,
    Esc: list.clearSelection,
    Enter: commands.open,
    ...(canEdit && { F2: commands.rename, Delete: commands.trash, "Ctrl+Z": common.undo }),
    "Shift+F10": list.more,
  };
  return (
    <Modal title={shortcuts.title} onClose={onClose}>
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
    </Modal>
  );
}
