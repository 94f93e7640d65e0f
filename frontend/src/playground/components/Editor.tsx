import { PluginContextProvider, useEditorContext } from "@graphiql/react";
import { GraphiQL } from "graphiql";
import { memo, useEffect } from "react";
import { fetcher } from "../api/fetcher";
import { FIRST_EXAMPLE } from "../examples";
import { EXAMPLES_PLUGIN } from "./Examples";
import { ResultLink } from "./ResultLink";

const SIDE_PANEL = { plugins: [EXAMPLES_PLUGIN], visiblePlugin: EXAMPLES_PLUGIN };

/** Memoized, so that typing a key or a progress report does not render GraphiQL again. */
export const Editor = memo(function Editor() {
  return (
    // GraphiQL 4 folds its side panel away before it reads `visiblePlugin`. This tells it sooner.
    <PluginContextProvider {...SIDE_PANEL}>
      <GraphiQL
        {...SIDE_PANEL}
        fetcher={fetcher}
        defaultTabs={[{ query: FIRST_EXAMPLE.query }]}
        defaultQuery={"\n"}
        defaultEditorToolsVisibility="variables"
      >
        <WrapLongLines />
        <GraphiQL.Footer>
          <ResultLink />
        </GraphiQL.Footer>
      </GraphiQL>
    </PluginContextProvider>
  );
});

function WrapLongLines() {
  const { queryEditor, variableEditor } = useEditorContext({ nonNull: true });
  useEffect(() => {
    queryEditor?.setOption("lineWrapping", true);
    variableEditor?.setOption("lineWrapping", true);
  }, [queryEditor, variableEditor]);
  return null;
}
