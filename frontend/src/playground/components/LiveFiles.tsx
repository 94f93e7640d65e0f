import { serverUrl } from "../../common/urls";
import type { DriveFile, Progress } from "../api/watchDrive";
import { countFiles, formatBytes } from "../format";
import { progressId, type Drive } from "../state/useDrive";

/** The newest files and their status. It has its own socket, so the editor cannot stop it. */
export function LiveFiles({ drive }: { drive: Drive }) {
  const live = drive.state === "live" ? drive : undefined;
  return (
    <section className="live" aria-label="Newest files">
      <header>
        <h2>Newest files</h2>
        {live && <span>{countFiles(live.files.totalCount)} · live</span>}
      </header>
      {live && live.receiving.length + live.files.nodes.length > 0 ? (
        <ul>
          {live.receiving.map((progress) => (
            <Receiving key={progressId(progress)} progress={progress} />
          ))}
          {live.files.nodes.map((file) => (
            <Arrived key={file.id} file={file} />
          ))}
        </ul>
      ) : (
        <Placeholder state={drive.state} />
      )}
    </section>
  );
}

function Placeholder({ state }: { state: Drive["state"] }) {
  switch (state) {
    case "no-key":
    case "refused":
      return (
        <p>
          Your files appear here once a valid key is set. The server prints one at its first start,
          and <code>satchel org create NAME</code> makes a new organization with its own.
        </p>
      );
    case "checking":
      return <p>Connecting…</p>;
    case "offline":
      return <p>Cannot reach the server, or a proxy is blocking its WebSocket. Retrying…</p>;
    case "live":
      return <p>Nothing here yet. Upload a file and watch it go from QUEUED to STORED.</p>;
  }
}

function Receiving({ progress: { name, bytesDone, bytesTotal } }: { progress: Progress }) {
  return (
    <li>
      <span className="name">{name}</span>
      <span className="status">RECEIVING</span>
      <span>
        {formatBytes(bytesDone)}
        {bytesTotal !== null && ` of ${formatBytes(bytesTotal)}`}
      </span>
    </li>
  );
}

function Arrived({ file }: { file: DriveFile }) {
  return (
    <li>
      <a
        className="name"
        href={file.downloadUrl ? serverUrl(file.downloadUrl) : undefined}
        title={`Download ${file.name}`}
        download
      >
        {file.name}
      </a>
      <span className="status" data-status={file.status} title={file.failure ?? undefined}>
        {file.status}
      </span>
      <span>{formatBytes(file.size)}</span>
      <code title="The file’s ID. Click to select it.">{file.id}</code>
    </li>
  );
}
