import { useText } from "../i18n/language";
import { LoadFailure } from "./LoadFailure";

/** Stands in for a list that has not arrived. */
export function Loading({ error, retry }: { error: unknown; retry: () => unknown }) {
  const { common } = useText();
  if (error) return <LoadFailure error={error} retry={retry} />;
  return <div className="skeleton" role="progressbar" aria-label={common.loading} />;
}
