import { Keyboard, LogOut } from "lucide-react";
import { useState } from "react";
import { MenuSection } from "react-aria-components";
import { useText } from "../i18n/language";
import { signOut } from "../session/credential";
import { useSession } from "../session/session";
import { confirmFirst } from "../ui/Confirmation";
import { MenuAction } from "../ui/Menu";
import { useShortcut } from "../ui/useShortcut";
import { SettingsMenu } from "./SettingsMenu";
import { ShortcutsDialog } from "./ShortcutsDialog";

export function AccountMenu() {
  const text = useText();
  const { viewer, uploads } = useSession();
  const [showsShortcuts, setShowsShortcuts] = useState(false);
  useShortcut("?", () => setShowsShortcuts(true));

  function leave(): void {
    if (uploads.state().summary.unsent === 0) return signOut();
    confirmFirst({
      title: text.shell.signOutTitle,
      detail: text.confirm.uploadsStop,
      action: text.shell.signOut,
      onConfirm: signOut,
    });
  }

  return (
    <div className="account">
      <span className="organization">{viewer.organization.name}</span>
      <SettingsMenu>
        <MenuSection className="menu-section">
          <MenuAction
            icon={Keyboard}
            label={text.shortcuts.title}
            shortcut="?"
            onAction={() => setShowsShortcuts(true)}
          />
          <MenuAction icon={LogOut} label={text.shell.signOut} onAction={leave} />
        </MenuSection>
      </SettingsMenu>
      {showsShortcuts && <ShortcutsDialog onClose={() => setShowsShortcuts(false)} />}
    </div>
  );
}
