import type { AuditAction, AuditFilter, AuditSubjectType } from "#graphql";
import { en } from "../i18n/en";
import type { View } from "../view/view";

export const ACTIONS = Object.keys(en.audit.actions) as AuditAction[];
export const SUBJECT_TYPES = Object.keys(en.audit.subjectTypes) as AuditSubjectType[];

export const NO_AUDIT_FILTERS = {
  actor: "",
  subject: "",
  action: "",
  about: "",
  from: "",
  until: "",
};

/** The start of a day where the browser is, moved by some days and milliseconds. */
function instantOf(day: string, days: number, milliseconds: number): string | null {
  const midnight = new Date(`${day}T00:00`);
  if (!/^\d{4}-\d\d-\d\d$/.test(day) || Number.isNaN(midnight.getTime())) return null;
  midnight.setDate(midnight.getDate() + days);
  return new Date(midnight.getTime() + milliseconds).toISOString();
}

/** What the URL holds may be anything, and is ignored unless it makes sense. */
export function auditFilterOf(view: View) {
  return {
    actorId: view.actor || null,
    subjectId: view.subject || null,
    actions: ACTIONS.filter((action) => action === view.action),
    subjectTypes: SUBJECT_TYPES.filter((type) => type === view.about),
    after: instantOf(view.from, 0, -1),
    before: instantOf(view.until, 1, 0),
  } satisfies AuditFilter;
}

export function isAuditFiltered(view: View): boolean {
  return Object.keys(NO_AUDIT_FILTERS).some((name) => view[name as keyof View] !== "");
}
