import { useState } from "react";
import { useText } from "../i18n/language";
import type { Upload } from "../uploads/Upload";
import { UploadRow } from "./UploadRow";

const ROW_HEIGHT = 56;
const ROWS_IN_SIGHT = 5;
const ROWS_BEYOND = 5;

/** Among thousands of files, those that failed or are under way must not be out of sight. */
function mostPressingFirst(uploads: readonly Upload[]): readonly Upload[] {
  if (uploads.length <= ROWS_IN_SIGHT) return uploads;
  const rank = ({ phase, isUnsent, hasEnded }: Upload) =>
    phase === "failed" ? 0 : isUnsent || phase === "paused" ? 1 : hasEnded ? 3 : 2;
  return [0, 1, 2, 3].flatMap((place) => uploads.filter((upload) => rank(upload) === place));
}

/** Renders only the rows near the visible ones. */
export function UploadList({ uploads }: { uploads: readonly Upload[] }) {
  const text = useText();
  const [topRow, setTopRow] = useState(0);
  const first = Math.max(Math.min(topRow, uploads.length) - ROWS_BEYOND, 0);
  const rows = mostPressingFirst(uploads).slice(first, topRow + ROWS_IN_SIGHT + ROWS_BEYOND);
  return (
    <div
      className="tray-list"
      role="group"
      aria-label={text.uploads.title}
      tabIndex={0}
      style={{ height: Math.min(uploads.length, ROWS_IN_SIGHT) * ROW_HEIGHT }}
      onScroll={({ currentTarget }) => setTopRow(Math.floor(currentTarget.scrollTop / ROW_HEIGHT))}
    >
      <ul style={{ height: uploads.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }}>
        {rows.map((upload, index) => (
          <li
            key={upload.job.id}
            style={{ height: ROW_HEIGHT }}
            data-phase={upload.phase}
            aria-posinset={first + index + 1}
            aria-setsize={uploads.length}
          >
            <UploadRow upload={upload} />
          </li>
        ))}
      </ul>
    </div>
  );
}
