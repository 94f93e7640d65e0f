import { useFragment } from "../view/fragment";

export const PAGE_SIZE = 100;
const LAST_PAGE = 1_000_000;

/** Where in a share the visitor is. It lives in the fragment, beside the link's token. */
export function usePlace() {
  const fragment = useFragment();
  const page = Math.trunc(Number(fragment.get("page"))) || 1;
  return {
    folderId: fragment.get("folder"),
    page: Math.min(Math.max(page, 1), LAST_PAGE),
    urlOf: (folderId: string | null, page = 1) => {
      const parameters = new URLSearchParams({ share: fragment.get("share") ?? "" });
      if (folderId) parameters.set("folder", folderId);
      if (page > 1) parameters.set("page", String(page));
      return `#${parameters.toString()}`;
    },
  };
}

export const open = (url: string) => location.assign(url);
