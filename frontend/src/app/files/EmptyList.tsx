import { CloudUpload, SearchX, Trash2 } from "lucide-react";
import { useText } from "../i18n/language";
import { UploadButton } from "../tray/UploadButton";
import { Notice } from "../ui/Notice";
import { isFiltered, useView } from "../view/view";

export function EmptyList() {
  const { empty } = useText();
  const view = useView();
  if (isFiltered(view)) return <Notice icon={SearchX} {...empty.matches} />;
  if (view.section === "trash") return <Notice icon={Trash2} {...empty.trash} />;
  return (
    <Notice icon={CloudUpload} {...empty.files}>
      <UploadButton />
    </Notice>
  );
}
