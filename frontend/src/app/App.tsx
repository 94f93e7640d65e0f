import { useReactiveVar } from "@apollo/client/react";
import { lazy, useLayoutEffect } from "react";
import { I18nProvider } from "react-aria-components";
import { language } from "./i18n/language";
import { credentialVar } from "./session/credential";
import { SignedIn } from "./session/SignedIn";
import { SignIn } from "./session/SignIn";
import { Shell } from "./shell/Shell";
import { Deferred } from "./ui/Deferred";
import { theme } from "./ui/theme";
import { useFragment } from "./view/fragment";

const InvitationPage = lazy(() => import("./session/InvitationPage"));
const SharedPage = lazy(() => import("./visitor/SharedPage"));

export function App() {
  const lang = useReactiveVar(language.current);
  const colours = useReactiveVar(theme.current);
  useLayoutEffect(() => {
    document.documentElement.lang = lang;
    document.documentElement.dataset.theme = colours;
  }, [lang, colours]);

  return (
    <I18nProvider locale={lang}>
      <Deferred className="splash">
        <Entrance />
      </Deferred>
    </I18nProvider>
  );
}

function Entrance() {
  const credential = useReactiveVar(credentialVar);
  const fragment = useFragment();
  const [share, invitation] = [fragment.get("share"), fragment.get("invitation")];

  if (share !== null) return <SharedPage key={share} token={share} />;
  if (invitation !== null) return <InvitationPage key={invitation} token={invitation} />;
  if (credential.kind === "none") return <SignIn refusal={credential.refusal} />;
  return (
    <SignedIn key={JSON.stringify(credential)} credential={credential}>
      <Shell />
    </SignedIn>
  );
}
