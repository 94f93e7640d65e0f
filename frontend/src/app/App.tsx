import { useReactiveVar } from "@apollo/client/react";
import { useLayoutEffect } from "react";
import { I18nProvider } from "react-aria-components";
import { language } from "./i18n/language";
import { credentialVar } from "./session/credential";
import { SignedIn } from "./session/SignedIn";
import { SignIn } from "./session/SignIn";
import { Shell } from "./shell/Shell";
import { theme } from "./ui/theme";

export function App() {
  const credential = useReactiveVar(credentialVar);
  const lang = useReactiveVar(language.current);
  const colours = useReactiveVar(theme.current);
  useLayoutEffect(() => {
    document.documentElement.lang = lang;
    document.documentElement.dataset.theme = colours;
  }, [lang, colours]);

  return (
    <I18nProvider locale={lang}>
      {credential.key === undefined ? (
        <SignIn wasRefused={credential.wasRefused} />
      ) : (
        <SignedIn key={credential.key} apiKey={credential.key}>
          <Shell />
        </SignedIn>
      )}
    </I18nProvider>
  );
}
