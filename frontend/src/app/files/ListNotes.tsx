import type { SearchEngine } from "#graphql";
import { useText } from "../i18n/language";
import { useSession } from "../session/session";
import { useView } from "../view/view";

/** `engine` is the one that answered. */
export function ListNotes({ engine }: { engine: SearchEngine | undefined }) {
  const text = useText();
  const view = useView();
  const { server } = useSession();
  const asked = view.engine === "default" ? server.defaultSearchEngine : view.engine;
  const fellBack = view.search.trim() !== "" && asked === "ELASTICSEARCH" && engine === "BUILTIN";
  return (
    <>
      {view.section === "trash" && (
        <p className="note">{text.list.retention(server.trashRetentionSeconds)}</p>
      )}
      {fellBack && <p className="note">{text.search.fellBack}</p>}
    </>
  );
}
