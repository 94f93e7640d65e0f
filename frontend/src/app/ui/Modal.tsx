import type { ReactNode } from "react";
import { Dialog, Heading, Modal as AriaModal, ModalOverlay } from "react-aria-components";

interface Props {
  title: string;
  role?: "alertdialog";
  isWide?: boolean;
  /** Off where a stray click outside would lose something. */
  isDismissable?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** A button inside it with `slot="close"` closes it. */
export function Modal({ title, role, isWide, isDismissable = true, onClose, children }: Props) {
  return (
    <ModalOverlay className="scrim" isOpen isDismissable={isDismissable} onOpenChange={onClose}>
      <AriaModal className={isWide ? "modal wide" : "modal"}>
        <Dialog role={role}>
          <Heading slot="title">{title}</Heading>
          {children}
        </Dialog>
      </AriaModal>
    </ModalOverlay>
  );
}
