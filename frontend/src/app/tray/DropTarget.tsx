import { CloudUpload } from "lucide-react";
import { useEffectEvent, useLayoutEffect, useState } from "react";
import { useText } from "../i18n/language";
import { useSession } from "../session/session";
import { dropOfTransfer } from "../uploads/drop";
import { openFolderId } from "../view/view";

/** Takes files and folders that are dropped anywhere on the page, for the open folder. */
export function DropTarget() {
  const text = useText();
  const { uploads, canEdit } = useSession();
  // Entering a child comes before leaving its parent, so the two are counted.
  const [depth, setDepth] = useState(0);

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    // Also for a viewer, or the browser would leave the app to show the file.
    event.preventDefault();
    if (!canEdit) {
      event.dataTransfer.dropEffect = "none";
      return;
    }
    if (event.type === "dragenter") setDepth((depth) => depth + 1);
    if (event.type === "dragleave") setDepth((depth) => Math.max(depth - 1, 0));
    if (event.type !== "drop") return;
    setDepth(0);
    void uploads.add(dropOfTransfer(event.dataTransfer), openFolderId());
  });
  // Before the page is shown, since a drop that nothing takes makes the browser open the file.
  useLayoutEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragenter", "dragover", "dragleave", "drop"] as const) {
      addEventListener(type, onDrag, { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  if (depth === 0) return null;
  return (
    <div className="drop-target">
      <p>
        <CloudUpload />
        {text.uploads.drop}
      </p>
    </div>
  );
}
