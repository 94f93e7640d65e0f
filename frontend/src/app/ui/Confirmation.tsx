import { Text } from "react-aria-components";
import { useText } from "../i18n/language";
import { Button } from "./Button";
import { openDialog } from "./dialogs";
import { Modal } from "./Modal";

interface Question {
  title: string;
  detail: string;
  action: string;
  onConfirm: () => void;
}

/** Asks before something that cannot be undone. */
export function confirmFirst(question: Question) {
  openDialog((close) => <Confirmation {...question} onClose={close} />);
}

function Confirmation(props: Question & { onClose: () => void }) {
  const { title, detail, action, onConfirm, onClose } = props;
  const { common } = useText();
  return (
    <Modal role="alertdialog" title={title} onClose={onClose}>
      <Text slot="description" elementType="p">
        {detail}
      </Text>
      <footer>
        <Button autoFocus slot="close">
          {common.cancel}
        </Button>
        <Button variant="danger" slot="close" onPress={onConfirm}>
          {action}
        </Button>
      </footer>
    </Modal>
  );
}
