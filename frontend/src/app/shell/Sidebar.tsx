import { useQuery } from "@apollo/client/react";
import { Cloud, Files, Trash2 } from "lucide-react";
import { Link } from "react-aria-components";
import { UsageDocument } from "#graphql";
import { formatBytes } from "../i18n/format";
import { useText } from "../i18n/language";
import { UploadButton } from "../tray/UploadButton";
import { CHOICES, NO_FILTERS, urlOf, useView } from "../view/view";

const ICONS = { files: Files, trash: Trash2 };

export function Sidebar() {
  const text = useText();
  const view = useView();
  // The list's query keeps this figure current.
  const { data } = useQuery(UsageDocument, { fetchPolicy: "cache-only" });

  return (
    <nav className="sidebar" aria-label={text.shell.navigation}>
      <UploadButton />
      {CHOICES.section.map((section) => {
        const Icon = ICONS[section];
        return (
          <Link
            key={section}
            href={urlOf({ ...view, ...NO_FILTERS, section, page: 1, preview: "" })}
            aria-current={section === view.section ? "page" : undefined}
          >
            <Icon />
            {text.shell.sections[section]}
          </Link>
        );
      })}
      {data && (
        <p className="usage">
          <Cloud />
          {text.shell.used(formatBytes(data.viewer.organization.usedBytes))}
        </p>
      )}
    </nav>
  );
}
