import { makeVar } from "@apollo/client";
import { useReactiveVar } from "@apollo/client/react";
import { Dialog, Heading, Modal, ModalOverlay, Text } from "react-aria-components";
import { useText } from "../i18n/language";
import { Button } from "./Button";

interface Question {
  title: string;
  detail: string;
  action: string;
  onConfirm: () => void;
}

const questionVar = makeVar<Question | null>(null);

/** Asks before something that cannot be undone. */
export function confirmFirst(question: Question) {
  questionVar(question);
}

export function Confirmation() {
  const text = useText();
  const question = useReactiveVar(questionVar);
  if (!question) return null;
  const close = () => questionVar(null);
  return (
    <ModalOverlay className="scrim" isOpen isDismissable onOpenChange={close}>
      <Modal className="modal">
        <Dialog role="alertdialog">
          <Heading slot="title">{question.title}</Heading>
          <Text slot="description" elementType="p">
            {question.detail}
          </Text>
          <footer>
            <Button autoFocus onPress={close}>
              {text.common.cancel}
            </Button>
            <Button
              variant="danger"
              onPress={() => {
                close();
                question.onConfirm();
              }}
            >
              {question.action}
            </Button>
          </footer>
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}
