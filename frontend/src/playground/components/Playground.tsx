import { GraphiQL } from "graphiql";
import { useLayoutEffect, useState } from "react";
import logo from "../../logo.svg";
import { fetcher, setFetcherInputs } from "../api/fetcher";
import { FIRST_EXAMPLE } from "../examples";
import { useDrive } from "../state/useDrive";
import { useKey } from "../state/useKey";
import { EXAMPLES_PLUGIN } from "./Examples";
import { FilePicker } from "./FilePicker";
import { KeyField } from "./KeyField";
import { LiveFiles } from "./LiveFiles";
import { ResultLink } from "./ResultLink";

const PLUGINS = [EXAMPLES_PLUGIN];
const FIRST_TABS = [{ query: FIRST_EXAMPLE.query }];

// One element for good, so that typing a key or a progress report does not render the editor.
const EDITOR = (
  <GraphiQL
    fetcher={fetcher}
    plugins={PLUGINS}
    visiblePlugin={EXAMPLES_PLUGIN}
    defaultTabs={FIRST_TABS}
    defaultQuery={"\n"}
    defaultEditorToolsVisibility="variables"
  >
    <GraphiQL.Footer>
      <ResultLink />
    </GraphiQL.Footer>
  </GraphiQL>
);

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
      <main>{EDITOR}</main>
      <LiveFiles drive={drive} />
    </>
  );
}
