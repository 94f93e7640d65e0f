import type { InvitedFragment } from "#graphql";
import { publicUrl } from "../../common/urls";
import { useText } from "../i18n/language";
import { showSecret } from "./SecretDialog";

export function useShowInvitation() {
  const { people, dates } = useText();
  return (title: string, { url, expiresAt }: InvitedFragment) => {
    if (!url || !expiresAt) return;
    showSecret({ title, hint: people.linkHint(dates.exact(expiresAt)), value: publicUrl(url) });
  };
}
