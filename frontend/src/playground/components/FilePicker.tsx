import { useRef, useState } from "react";
import { messageOf, request } from "../api/http";
import { countFiles, formatBytes } from "../format";
import { useKey } from "../state/useKey";

const UPLOAD = `mutation PlaygroundUpload($files: [Upload!]!) {
  uploadFiles(files: $files) { error { message } }
}`;

interface Uploaded {
  uploadFiles: { error: { message: string } | null }[];
}

interface Props {
  files: readonly File[];
  canUpload: boolean;
  onPick: (files: File[]) => void;
}

/** Picks the files for `Upload` variables. It can also send them, while a subscription runs. */
export function FilePicker({ files, canUpload, onPick }: Props) {
  const key = useKey();
  const input = useRef<HTMLInputElement>(null);
  const [sending, setSending] = useState(false);
  const [failure, setFailure] = useState<string>();

  async function upload() {
    setSending(true);
    setFailure(undefined);
    try {
      const { uploadFiles } = await request<Uploaded>({ query: UPLOAD, variables: { files } }, key);
      const errors = uploadFiles.flatMap(({ error }) => error ?? []);
      if (errors[0]) setFailure(`${countFiles(errors.length)} failed: ${errors[0].message}`);
    } catch (error) {
      setFailure(messageOf(error));
    }
    setSending(false);
  }

  return (
    <div className="control picker">
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={(event) => {
          onPick([...(event.target.files ?? [])]);
          setFailure(undefined);
          // Otherwise picking the same file again, after editing it, fires no event.
          event.target.value = "";
        }}
      />
      <span className={failure ? "picked failure" : "picked"} title={failure} role="status">
        {failure ?? describe(files)}
      </span>
      <button type="button" className="primary" onClick={() => input.current?.click()}>
        Choose files
      </button>
      <button
        type="button"
        title="Sends the chosen files without interrupting the editor"
        disabled={!canUpload || sending || files.length === 0}
        onClick={() => void upload()}
      >
        {sending ? "Uploading…" : "Upload now"}
      </button>
    </div>
  );
}

function describe(files: readonly File[]): string {
  if (!files[0]) return "No file chosen";
  const size = formatBytes(files.reduce((sum, file) => sum + file.size, 0));
  return `${files.length === 1 ? files[0].name : countFiles(files.length)} · ${size}`;
}
