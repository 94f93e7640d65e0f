import { useEditorContext } from "@graphiql/react";
import { serverUrl } from "../../common/urls";

const LINK_FIELD = /^\s*"(?:url|downloadUrl)": (".+"),?$/gm;

/** Makes the result's link clickable, when it holds exactly one. */
export function ResultLink() {
  const { tabs, activeTabIndex } = useEditorContext({ nonNull: true });
  const [first, second] = (tabs[activeTabIndex]?.response ?? "").matchAll(LINK_FIELD);
  if (!first?.[1] || second) return null;

  const url = JSON.parse(first[1]) as string;
  // An alias can put any text, such as a file's name, under these field names.
  if (!/^(\/|https?:\/\/)/.test(url)) return null;
  return (
    <a className="result-link" href={serverUrl(url)} download>
      Download this result
    </a>
  );
}
