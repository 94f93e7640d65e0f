import { ChevronDown, FolderPlus, FolderUp, Upload } from "lucide-react";
import { useRef } from "react";
import { FileTrigger } from "react-aria-components";
import { askForNewFolder } from "../folders/NewFolderDialog";
import { useText } from "../i18n/language";
import { useSession } from "../session/session";
import { Button } from "../ui/Button";
import { Dropdown, MenuAction } from "../ui/Menu";
import { dropOfPicked } from "../uploads/drop";
import { goTo, openFolderId, useView } from "../view/view";

function useUploadPicked() {
  const { uploads } = useSession();
  return (files: FileList | null) =>
    void uploads.add(dropOfPicked(Array.from(files ?? [])), openFolderId());
}

export function UploadButton() {
  const { pick } = useText().uploads;
  const upload = useUploadPicked();
  return (
    <FileTrigger allowsMultiple onSelect={upload}>
      <Button variant="primary" icon={Upload} aria-label={pick}>
        <span>{pick}</span>
      </Button>
    </FileTrigger>
  );
}

/** Every way to add something to the open folder. */
export function UploadButtons() {
  const { uploads: text, folders } = useText();
  const { section } = useView();
  const upload = useUploadPicked();
  const folderInput = useRef<HTMLInputElement>(null);
  const more = (
    <Button variant="primary" aria-label={text.more}>
      <ChevronDown />
    </Button>
  );

  return (
    <div className="upload-buttons">
      <UploadButton />
      <Dropdown button={more}>
        <MenuAction
          icon={FolderUp}
          label={text.pickFolder}
          onAction={() => folderInput.current?.click()}
        />
        <MenuAction
          icon={FolderPlus}
          label={folders.create}
          onAction={() => askForNewFolder(openFolderId(), () => section === "files" || goTo({}))}
        />
      </Dropdown>
      {/* Outside the menu, which is gone before the folder is picked. */}
      <input
        ref={folderInput}
        type="file"
        hidden
        {...{ webkitdirectory: "" }}
        onChange={({ target }) => {
          upload(target.files);
          target.value = "";
        }}
      />
    </div>
  );
}
