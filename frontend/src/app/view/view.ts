import { makeVar } from "@apollo/client";
import { useReactiveVar } from "@apollo/client/react";

/** The query string's parameters that have fixed values. The first value is the default. */
export const CHOICES = {
  section: ["files", "trash"],
  layout: ["list", "grid"],
  sort: ["UPDATED_AT", "CREATED_AT", "NAME", "SIZE"],
  direction: ["DESC", "ASC"],
  size: ["50", "100", "200"],
  type: [
    "any",
    "document",
    "spreadsheet",
    "presentation",
    "pdf",
    "image",
    "video",
    "audio",
    "archive",
  ],
  modified: ["any", "today", "week", "month", "year", "older"],
  status: ["any", "QUEUED", "STORING", "STORED", "FAILED"],
  engine: ["default", "BUILTIN", "ELASTICSEARCH"],
} as const;

type Choices = { -readonly [Name in keyof typeof CHOICES]: (typeof CHOICES)[Name][number] };

/** All that decides what is on the screen. It lives in the URL. */
export interface View extends Choices {
  search: string;
  page: number;
  /** The id of the file that is open, if any. */
  preview: string;
}

export const NO_FILTERS = { search: "", type: "any", modified: "any", status: "any" } as const;

/** Keeps the offset of a hand-written page number within GraphQL's Int. */
const LAST_PAGE = 1_000_000;

function parse(query: string): View {
  const parameters = new URLSearchParams(query);
  const choices = Object.entries(CHOICES).map(([name, values]) => {
    const given = parameters.get(name)?.toLowerCase();
    return [name, values.find((value) => value.toLowerCase() === given) ?? values[0]];
  });
  const page = Math.trunc(Number(parameters.get("page"))) || 1;
  return {
    ...(Object.fromEntries(choices) as Choices),
    search: parameters.get("search") ?? "",
    page: Math.min(Math.max(page, 1), LAST_PAGE),
    preview: parameters.get("preview") ?? "",
  };
}

const DEFAULTS = parse("");

export function urlOf(view: View): string {
  const parameters = new URLSearchParams();
  for (const name of Object.keys(DEFAULTS) as (keyof View)[]) {
    const value = String(view[name]);
    if (view[name] !== DEFAULTS[name])
      parameters.set(name, name in CHOICES ? value.toLowerCase() : value);
  }
  return `${location.pathname}?${parameters.toString()}`.replace(/\?$/, "");
}

/** The same for any two views that list the same files in the same order. */
export function listingOf(view: View): string {
  return urlOf({ ...view, layout: "list", preview: "" });
}

const viewVar = makeVar(parse(location.search));
addEventListener("popstate", () => viewVar(parse(location.search)));

export function useView(): View {
  return useReactiveVar(viewVar);
}

export function openUrl(url: string, { replace = false } = {}) {
  if (url === location.pathname + location.search) return;
  history[replace ? "replaceState" : "pushState"](null, "", url);
  viewVar(parse(location.search));
}

/** A change of what is listed, or of its order, goes back to the first page. */
export function changeView(change: Partial<View>, options?: { replace: boolean }) {
  const keepsPage = Object.keys(change).every((name) => name === "layout" || name === "preview");
  openUrl(urlOf({ ...viewVar(), ...(keepsPage ? {} : { page: 1 }), ...change }), options);
}

/** Names read best from A to Z, and times and sizes from the top. */
export function sortBy(sort: View["sort"]) {
  changeView({ sort, direction: sort === "NAME" ? "ASC" : "DESC" });
}

export function isFiltered(view: View): boolean {
  return (
    view.search.trim() !== "" || [view.type, view.modified, view.status].some((it) => it !== "any")
  );
}
