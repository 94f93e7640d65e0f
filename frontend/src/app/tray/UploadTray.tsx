import { useReactiveVar } from "@apollo/client/react";
import { ChevronDown, ChevronUp, X } from "lucide-react";
import { useEffect, useState } from "react";
import { ProgressBar } from "react-aria-components";
import { formatBytes } from "../i18n/format";
import { useText } from "../i18n/language";
import { useSession } from "../session/session";
import { Button, IconButton } from "../ui/Button";
import { UploadList } from "./UploadList";
import "./tray.css";

function useLeaveWarning(isNeeded: boolean) {
  useEffect(() => {
    if (!isNeeded) return undefined;
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isNeeded]);
}

export function UploadTray() {
  const { uploads: text, common } = useText();
  const queue = useSession().uploads;
  const { uploads, summary, bytesPerSecond } = useReactiveVar(queue.state);
  const { unsent, storing, sent, instant, failed, cancelled, bytesDone, bytesTotal } = summary;
  const [isOpen, setOpen] = useState(true);
  useLeaveWarning(unsent > 0);
  if (uploads.length === 0) return null;

  const hasEnded = unsent + storing === 0;
  const title =
    unsent > 0 ? text.running(unsent) : storing > 0 ? text.storing(storing) : text.finished;
  const details =
    unsent > 0
      ? [
          text.bytes(formatBytes(bytesDone), formatBytes(bytesTotal)),
          bytesPerSecond > 0 && `${formatBytes(bytesPerSecond)}/s`,
        ]
      : [text.counts(sent + storing, instant, failed), cancelled > 0 && text.cancelled(cancelled)];

  return (
    <section className="tray" aria-label={text.title}>
      <header>
        <div>
          <h2>{title}</h2>
          {/* Read out once at the end, and not at every byte. */}
          <p aria-live={hasEnded ? "polite" : "off"}>{details.filter(Boolean).join(" · ")}</p>
        </div>
        <IconButton
          icon={isOpen ? ChevronDown : ChevronUp}
          label={isOpen ? text.collapse : text.expand}
          onPress={() => setOpen(!isOpen)}
        />
        {unsent > 0 ? (
          <Button onPress={() => queue.cancelAll()}>{text.cancelAll}</Button>
        ) : (
          <IconButton icon={X} label={common.close} onPress={() => queue.clear()} />
        )}
      </header>
      {unsent > 0 && (
        <ProgressBar
          className="bar"
          aria-label={text.title}
          value={bytesDone}
          maxValue={bytesTotal || 1}
        >
          {({ percentage = 0 }) => <div style={{ scale: `${percentage / 100} 1` }} />}
        </ProgressBar>
      )}
      {isOpen && <UploadList uploads={uploads} />}
      {isOpen && failed > 1 && (
        <footer>
          <Button onPress={() => queue.retry(({ phase }) => phase === "failed")}>
            {text.retryFailed}
          </Button>
        </footer>
      )}
    </section>
  );
}
