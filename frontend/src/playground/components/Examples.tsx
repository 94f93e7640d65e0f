import { useEditorContext, useExecutionContext, type GraphiQLPlugin } from "@graphiql/react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { exampleVariables } from "../api/exampleVariables";
import type { Example } from "../example";
import { EXAMPLES } from "../examples";
import { useKey } from "../state/useKey";

const ALL = Object.values(EXAMPLES).flat();

function Examples() {
  const key = useKey();
  const editors = useEditorContext({ nonNull: true });
  const execution = useExecutionContext({ nonNull: true });
  const [opened, setOpened] = useState<{ example: Example; note?: string }>();
  const lastClicked = useRef<Example>(null);
  const shownQuery = editors.tabs[editors.activeTabIndex]?.query;

  async function open(example: Example) {
    lastClicked.current = example;
    const { variables, note } = await exampleVariables(example, key);
    if (lastClicked.current !== example) return;

    execution.stop();
    const current = editors.queryEditor?.getValue() ?? "";
    const isOwnWork = current.trim() !== "" && !ALL.some(({ query }) => query === current);
    if (isOwnWork) flushSync(() => editors.addTab());
    editors.queryEditor?.setValue(example.query);
    editors.variableEditor?.setValue(variables ? JSON.stringify(variables, null, 2) : "");
    editors.responseEditor?.setValue("");
    editors.updateActiveTabValues({ query: example.query, response: "" });
    setOpened({ example, note });
  }

  return (
    <nav className="examples" aria-label="Examples">
      {Object.entries(EXAMPLES).map(([group, examples]) => (
        <section key={group}>
          <h2>{group}</h2>
          {examples.map((example) => {
            const shown = example.query === shownQuery;
            const note = shown && opened?.example === example && opened.note;
            return (
              <div key={example.title}>
                <button
                  type="button"
                  aria-current={shown}
                  disabled={!editors.queryEditor || !editors.variableEditor}
                  onClick={() => void open(example)}
                >
                  {example.title}
                </button>
                {note && <p role="status">{note}</p>}
              </div>
            );
          })}
        </section>
      ))}
    </nav>
  );
}

export const EXAMPLES_PLUGIN: GraphiQLPlugin = {
  title: "Examples",
  content: Examples,
  icon: () => (
    <svg viewBox="0 0 24 24" fill="none" stroke="currentColor" strokeWidth="1.6" aria-hidden>
      <path d="M9 5h13M9 12h13M9 19h13M2 3l3 2-3 2zM2 10l3 2-3 2zM2 17l3 2-3 2z" />
    </svg>
  ),
};
