import type { Drive } from "../state/useDrive";
import { setKey, useKey } from "../state/useKey";

const STATE_TEXT = {
  "no-key": "Paste a key to begin",
  checking: "Checking…",
  refused: "The server refused this key",
  offline: "No connection; retrying…",
};

export function KeyField({ drive }: { drive: Drive }) {
  const key = useKey();
  return (
    <div className="control">
      <label htmlFor="key">API key</label>
      <input
        id="key"
        type="password"
        autoComplete="off"
        value={key}
        aria-invalid={drive.state === "refused"}
        aria-describedby="key-state"
        onChange={(event) => setKey(event.target.value)}
      />
      <span id="key-state" className="key-state" data-state={drive.state} role="status">
        {drive.state === "live"
          ? `${drive.viewer.organization.name} · ${drive.viewer.role.toLowerCase()}`
          : STATE_TEXT[drive.state]}
      </span>
    </div>
  );
}
