export interface Source {
  file: File;
  /** The folders between the destination and the file, as "a/b". */
  folderPath: string;
}

/** All that was dropped or picked at once. */
export interface Drop {
  sources: Source[];
  emptyFolders: string[];
  /** How many entries were left out, for each reason. */
  litter: number;
  unreadable: number;
}

/** What systems and office programs leave in folders. */
const LITTER_NAMES = new Set([
  "$recycle.bin",
  "__macosx",
  ".ds_store",
  ".fseventsd",
  ".localized",
  ".spotlight-v100",
  ".trashes",
  "desktop.ini",
  "ehthumbs.db",
  "icon\r",
  "system volume information",
  "thumbs.db",
]);
const LITTER_STARTS = /^(~\$|\._|\.~lock\.)/;

const isLitter = (name: string) => LITTER_NAMES.has(name.toLowerCase()) || LITTER_STARTS.test(name);

export const pathOf = (folderPath: string, name: string) =>
  folderPath ? `${folderPath}/${name}` : name;

/** A browser's folder picker names each file's path, and tells nothing of empty folders. */
export function dropOfPicked(files: readonly File[]): Drop {
  const sources = files.flatMap((file) => {
    const folders = file.webkitRelativePath.split("/").slice(0, -1);
    return [...folders, file.name].some(isLitter) ? [] : { file, folderPath: folders.join("/") };
  });
  return { sources, emptyFolders: [], litter: files.length - sources.length, unreadable: 0 };
}

const FEW_ITEMS = 200;

/** To be called during the drop event, after which the transfer is empty. */
export async function dropOfTransfer(transfer: DataTransfer): Promise<Drop> {
  const items = Array.from(transfer.items).filter(({ kind }) => kind === "file");
  const files: File[] = [];
  const folders: FileSystemEntry[] = [];
  for (const item of items) {
    // A folder arrives looking like a file, and only its entry tells them apart. Asking for that
    // goes to the disk, so among thousands only items of no known type are asked.
    const entry = items.length <= FEW_ITEMS || item.type === "" ? item.webkitGetAsEntry() : null;
    const file = item.getAsFile();
    if (entry?.isDirectory) folders.push(entry);
    else if (file) files.push(file);
  }
  const drop = dropOfPicked(files);
  for (const folder of folders) await collect(folder, "", drop);
  return drop;
}

/** Tells whether the entry puts anything into the folder that holds it. */
async function collect(entry: FileSystemEntry, folderPath: string, drop: Drop): Promise<boolean> {
  if (isLitter(entry.name)) {
    drop.litter++;
    return false;
  }
  try {
    if (entry.isDirectory) {
      await collectFolder(entry as FileSystemDirectoryEntry, pathOf(folderPath, entry.name), drop);
    } else {
      const file = await new Promise<File>((...ends) =>
        (entry as FileSystemFileEntry).file(...ends),
      );
      drop.sources.push({ file, folderPath });
    }
    return true;
  } catch {
    drop.unreadable++;
    return false;
  }
}

async function collectFolder(folder: FileSystemDirectoryEntry, path: string, drop: Drop) {
  const reader = folder.createReader();
  let isEmpty = true;
  // Each reading gives at most 100 entries.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (entries.length === 0) break;
    const files = entries.filter(({ isFile }) => isFile);
    const kept = await Promise.all(files.map((entry) => collect(entry, path, drop)));
    for (const entry of entries) if (entry.isDirectory) kept.push(await collect(entry, path, drop));
    if (kept.includes(true)) isEmpty = false;
  }
  if (isEmpty) drop.emptyFolders.push(path);
}
