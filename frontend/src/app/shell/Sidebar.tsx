import { Files, Link2, Trash2, UsersRound, type LucideIcon } from "lucide-react";
import { Link } from "react-aria-components";
import { useText } from "../i18n/language";
import { useSession } from "../session/session";
import { UploadButtons } from "../tray/UploadButtons";
import { ADMIN_SECTIONS, placeUrl, useView, type View } from "../view/view";
import { Usage } from "./Usage";

export function Sidebar() {
  const { shell } = useText();
  const view = useView();
  const { canEdit, isAdmin } = useSession();
  const current = ADMIN_SECTIONS.some((it) => it === view.section) ? "people" : view.section;

  const link = (section: View["section"], Icon: LucideIcon, label = shell.sections[section]) => (
    <Link
      href={placeUrl(view, { section })}
      aria-current={section === current ? "page" : undefined}
      data-destination={section === "files" ? "" : undefined}
    >
      <Icon />
      {label}
    </Link>
  );

  return (
    <nav className="sidebar" aria-label={shell.navigation}>
      {canEdit && <UploadButtons />}
      {link("files", Files)}
      {canEdit && link("shares", Link2)}
      {canEdit && link("trash", Trash2)}
      {isAdmin && link("people", UsersRound, shell.admin)}
      <Usage />
    </nav>
  );
}
