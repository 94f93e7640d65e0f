import "graphiql/style.css";
import "./styles/theme.css";
import "./styles/bar.css";
import "./styles/editor.css";
import "./styles/live.css";
import { createRoot } from "react-dom/client";
import { Playground } from "./components/Playground";
import { adoptLinkedKey } from "./state/useKey";

adoptLinkedKey();
// Pasting the link into an open playground does not reload the page.
addEventListener("hashchange", adoptLinkedKey);

const root = document.getElementById("root");
if (root) createRoot(root).render(<Playground />);
