import { Upload } from "lucide-react";
import { FileTrigger } from "react-aria-components";
import { useText } from "../i18n/language";
import { useSession } from "../session/session";
import { Button } from "../ui/Button";

export function UploadButton() {
  const text = useText();
  const { uploads } = useSession();
  return (
    <FileTrigger allowsMultiple onSelect={(files) => void uploads.add(Array.from(files ?? []))}>
      <Button variant="primary" icon={Upload}>
        {text.uploads.pick}
      </Button>
    </FileTrigger>
  );
}
