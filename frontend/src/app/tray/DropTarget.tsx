import { CloudUpload } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { useText } from "../i18n/language";
import { useSession } from "../session/session";
import { toast } from "../ui/Toasts";

/** A folder arrives looking like a file, and only its entry tells them apart. */
function sortOut(transfer: DataTransfer) {
  const items = Array.from(transfer.items).filter(({ kind }) => kind === "file");
  // Asking for an entry goes to the disk, so only items of no known type are asked.
  const plain = items.filter((item) => item.type !== "" || !item.webkitGetAsEntry()?.isDirectory);
  return {
    files: plain.map((item) => item.getAsFile()).filter((file) => file !== null),
    hasFolders: plain.length < items.length,
  };
}

/** Takes files that are dropped anywhere on the page. */
export function DropTarget() {
  const text = useText();
  const { uploads } = useSession();
  // Entering a child comes before leaving its parent, so the two are counted.
  const [depth, setDepth] = useState(0);

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "dragenter") setDepth((depth) => depth + 1);
    if (event.type === "dragleave") setDepth((depth) => Math.max(depth - 1, 0));
    if (event.type !== "drop") return;
    setDepth(0);
    const { files, hasFolders } = sortOut(event.dataTransfer);
    if (hasFolders) toast(text.uploads.foldersSkipped);
    if (files.length > 0) void uploads.add(files);
  });
  useEffect(() => {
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
