import { useReactiveVar } from "@apollo/client/react";
import { ChevronDown, ChevronUp, X } from "lucide-react";
import { useEffect, useState } from "react";
import { ProgressBar } from "react-aria-components";
import { formatBytes } from "../i18n/format";
import { useText, type Text } from "../i18n/language";
import { useSession } from "../session/session";
import { Button, IconButton } from "../ui/Button";
import type { UploadQueue } from "../uploads/UploadQueue";
import { Leftovers } from "./Leftovers";
import { UploadList } from "./UploadList";
import "./tray.css";

type State = ReturnType<UploadQueue["state"]>;

const keysOf = <T extends object>(record: T) => Object.keys(record) as (keyof T)[];

function useLeaveWarning(isNeeded: boolean) {
  useEffect(() => {
    if (!isNeeded) return undefined;
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isNeeded]);
}

function titleOf({ summary, isReading, uploads, leftovers }: State, text: Text["uploads"]) {
  if (summary.unsent > 0) return text.running(summary.unsent);
  if (isReading) return text.reading;
  if (summary.paused > 0) return text.paused(summary.paused);
  if (summary.storing > 0) return text.storing(summary.storing);
  if (uploads.length === 0 && leftovers.length > 0) return text.interrupted(leftovers.length);
  return text.finished;
}

function detailsOf({ summary, bytesPerSecond, uploads }: State, text: Text["uploads"]): string[] {
  const { unsent, paused, counts, bytesDone, bytesTotal } = summary;
  if (uploads.length === 0) return [];
  if (unsent + paused > 0) {
    const bytes = text.bytes(formatBytes(bytesDone), formatBytes(bytesTotal));
    return unsent > 0 && bytesPerSecond > 0 ? [bytes, `${formatBytes(bytesPerSecond)}/s`] : [bytes];
  }
  return keysOf(counts)
    .filter((kind) => counts[kind] > 0 || ["sent", "instant", "failed"].includes(kind))
    .map((kind) => text.counts[kind](counts[kind]));
}

export function UploadTray() {
  const { uploads: text, common } = useText();
  const queue = useSession().uploads;
  const state = useReactiveVar(queue.state);
  const { uploads, leftovers, leftOut, isReading, summary } = state;
  const { unsent, storing, paused, counts, bytesDone, bytesTotal } = summary;
  const [isOpen, setOpen] = useState(true);
  useLeaveWarning(unsent > 0);
  const omissions = keysOf(leftOut).filter((reason) => leftOut[reason] > 0);
  if (uploads.length + leftovers.length + omissions.length === 0 && !isReading) return null;

  return (
    <section className="tray" aria-label={text.title}>
      <header>
        <div>
          <h2>{titleOf(state, text)}</h2>
          {/* Read out once at the end, and not at every byte. */}
          <p aria-live={unsent + storing === 0 ? "polite" : "off"}>
            {detailsOf(state, text).join(" · ")}
          </p>
        </div>
        <IconButton
          icon={isOpen ? ChevronDown : ChevronUp}
          label={isOpen ? text.collapse : text.expand}
          onPress={() => setOpen(!isOpen)}
        />
        {unsent + paused > 0 || isReading ? (
          <Button onPress={() => queue.cancelAll()}>{text.cancelAll}</Button>
        ) : (
          uploads.length + omissions.length > 0 && (
            <IconButton icon={X} label={common.close} onPress={() => queue.dismiss()} />
          )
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
      {isOpen && (
        <>
          {omissions.map((reason) => (
            <p key={reason} className="tray-note">
              {text.leftOut[reason](leftOut[reason])}
            </p>
          ))}
          {leftovers.length > 0 && <Leftovers leftovers={leftovers} />}
          {uploads.length > 0 && <UploadList uploads={uploads} />}
          {counts.failed > 1 && (
            <footer>
              <Button onPress={() => queue.retry(({ phase }) => phase === "failed")}>
                {text.retryFailed}
              </Button>
            </footer>
          )}
        </>
      )}
    </section>
  );
}
