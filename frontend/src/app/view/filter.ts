import type { FileFilter } from "#graphql";
import { KINDS } from "../files/kinds";
import type { View } from "./view";

/** Counts from midnight, so that the filter stays the same from one render to the next. */
function period(modified: View["modified"]): Pick<FileFilter, "updatedAfter" | "updatedBefore"> {
  const now = new Date();
  const daysAgo = (days: number) =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() - days);
  const newYear = new Date(now.getFullYear(), 0);
  if (modified === "any") return {};
  if (modified === "older") return { updatedBefore: newYear.toISOString() };
  const start = { today: daysAgo(0), week: daysAgo(6), month: daysAgo(29), year: newYear };
  return { updatedAfter: start[modified].toISOString() };
}

export function filterOf(view: View): FileFilter {
  return {
    trashed: view.section === "trash",
    search: view.search.trim(),
    pinyin: true,
    engine: view.engine === "default" ? null : view.engine,
    extensions: view.type === "any" ? [] : KINDS[view.type].extensions,
    status: view.status === "any" ? [] : [view.status],
    ...period(view.modified),
  };
}
