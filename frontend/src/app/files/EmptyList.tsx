import { CloudUpload, FolderOpen, SearchX, Trash2 } from "lucide-react";
import { useText } from "../i18n/language";
import { useSession } from "../session/session";
import { UploadButton } from "../tray/UploadButtons";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { changeView, isFiltered, useView } from "../view/view";

export function EmptyList() {
  const { empty, search } = useText();
  const view = useView();
  const { canEdit } = useSession();
  if (isFiltered(view)) {
    return (
      <Notice icon={SearchX} {...empty.matches}>
        {view.folder && view.scope === "here" && (
          <Button onPress={() => changeView({ scope: "everywhere" })}>{search.widen}</Button>
        )}
      </Notice>
    );
  }
  if (view.section === "trash") return <Notice icon={Trash2} {...empty.trash} />;
  const title = view.folder ? empty.folder : empty.drive;
  if (!canEdit) return <Notice icon={FolderOpen} title={title} hint={empty.readOnlyHint} />;
  return (
    <Notice icon={CloudUpload} title={title} hint={empty.uploadHint}>
      <UploadButton />
    </Notice>
  );
}
