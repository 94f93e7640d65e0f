import "./ui/theme.css";
import "./ui/controls.css";
import "./ui/forms.css";
import "./ui/records.css";
import "./ui/overlays.css";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { watchCredential } from "./session/credential";

watchCredential();

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
