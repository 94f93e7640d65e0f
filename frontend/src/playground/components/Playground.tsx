import { useLayoutEffect, useState } from "react";
import logo from "../../logo.svg";
import { setFetcherInputs } from "../api/fetcher";
import { useDrive } from "../state/useDrive";
import { useKey } from "../state/useKey";
import { Editor } from "./Editor";
import { FilePicker } from "./FilePicker";
import { KeyField } from "./KeyField";
import { LiveFiles } from "./LiveFiles";

export function Playground() {
  const key = useKey();
  const drive = useDrive(key);
  const [files, setFiles] = useState<readonly File[]>([]);
  const keyRefused = drive.state === "refused";
  useLayoutEffect(() => setFetcherInputs({ key, keyRefused, files }), [key, keyRefused, files]);

  return (
    <>
      <header className="bar">
        <h1>
          <img src={logo} alt="" />
          Satchel <span>playground</span>
        </h1>
        <KeyField drive={drive} />
        <FilePicker files={files} canUpload={key !== "" && !keyRefused} onPick={setFiles} />
      </header>
      <main>
        <Editor />
      </main>
      <LiveFiles drive={drive} />
    </>
  );
}
