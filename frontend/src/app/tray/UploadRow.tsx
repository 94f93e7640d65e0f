import { CircleCheck, CloudUpload, RotateCw, X, Zap } from "lucide-react";
import { Button } from "react-aria-components";
import { FileIcon } from "../files/FileIcon";
import { FileName } from "../files/parts";
import { formatBytes } from "../i18n/format";
import { useText } from "../i18n/language";
import { useSession } from "../session/session";
import type { Upload } from "../uploads/Upload";

export function UploadRow({ upload }: { upload: Upload }) {
  const { uploads: text, problems } = useText();
  const queue = useSession().uploads;
  const { file, size, phase, bytesDone, bytesPerSecond, problem } = upload;
  const isMoving = phase === "hashing" || phase === "sending" || phase === "storing";
  const amount = isMoving
    ? text.bytes(formatBytes(bytesDone), formatBytes(size))
    : formatBytes(size);
  const details = [text.phases[phase], problem ? problems[problem] : amount];
  if (bytesPerSecond > 0) details.push(`${formatBytes(bytesPerSecond)}/s`);
  const Mark = phase === "instant" ? Zap : phase === "stored" ? CircleCheck : CloudUpload;

  return (
    <>
      <FileIcon name={file.name} />
      <div>
        <FileName name={file.name} />
        <small title={problem && problems[problem]}>{details.join(" · ")}</small>
        {isMoving && (
          <div className="bar">
            <div style={{ scale: `${bytesDone / (size || 1)} 1` }} />
          </div>
        )}
      </div>
      {upload.canCancel ? (
        <Button
          className="icon-button"
          aria-label={text.cancel(file.name)}
          onPress={() => upload.cancel()}
        >
          <X />
        </Button>
      ) : upload.canRetry ? (
        <Button
          className="icon-button"
          aria-label={text.retry(file.name)}
          onPress={() => queue.retry((it) => it === upload)}
        >
          <RotateCw />
        </Button>
      ) : (
        <Mark className="mark" />
      )}
    </>
  );
}
