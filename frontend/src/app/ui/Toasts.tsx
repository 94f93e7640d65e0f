import { X } from "lucide-react";
import { useEffect } from "react";
import {
  Button as AriaButton,
  Text,
  UNSTABLE_Toast as Toast,
  UNSTABLE_ToastContent as ToastContent,
  UNSTABLE_ToastQueue as ToastQueue,
  UNSTABLE_ToastRegion as ToastRegion,
} from "react-aria-components";
import { useText } from "../i18n/language";
import { Button } from "./Button";
import { useShortcut } from "./useShortcut";

interface Message {
  message: string;
  undo?: () => void;
}

const queue = new ToastQueue<Message>();

/** Says what has happened, in the place of whatever was said before. */
export function toast(message: string, undo?: () => void) {
  queue.clear();
  queue.add({ message, undo }, { timeout: undo ? 12_000 : 6000 });
}

function undoLatest() {
  const undo = queue.visibleToasts[0]?.content.undo;
  if (!undo) return;
  queue.clear();
  undo();
}

export function Toasts() {
  const text = useText();
  useShortcut("Ctrl+Z", undoLatest);
  useEffect(() => () => queue.clear(), []);
  return (
    <ToastRegion className="toasts" queue={queue}>
      {({ toast }) => (
        <Toast className="toast" toast={toast}>
          <ToastContent>
            <Text slot="title">{toast.content.message}</Text>
          </ToastContent>
          {toast.content.undo && <Button onPress={undoLatest}>{text.common.undo}</Button>}
          <AriaButton slot="close" className="icon-button">
            <X />
          </AriaButton>
        </Toast>
      )}
    </ToastRegion>
  );
}
