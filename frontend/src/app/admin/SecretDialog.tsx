import { useText } from "../i18n/language";
import { Button } from "../ui/Button";
import { CopyField } from "../ui/CopyField";
import { openDialog } from "../ui/dialogs";
import { Modal } from "../ui/Modal";

interface Secret {
  title: string;
  hint: string;
  value: string;
}

/** Shows a link or a key that the server gives only once. */
export function showSecret(secret: Secret) {
  openDialog((close) => <SecretDialog {...secret} onClose={close} />);
}

function SecretDialog({ title, hint, value, onClose }: Secret & { onClose: () => void }) {
  const { common } = useText();
  return (
    <Modal title={title} isWide isDismissable={false} onClose={onClose}>
      <p>{hint}</p>
      <CopyField label={title} value={value} autoFocus />
      <footer>
        <Button variant="primary" slot="close">
          {common.done}
        </Button>
      </footer>
    </Modal>
  );
}
