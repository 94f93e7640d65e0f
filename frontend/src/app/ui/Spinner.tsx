import { useText } from "../i18n/language";

export function Spinner() {
  return <div className="spinner" role="progressbar" aria-label={useText().common.loading} />;
}
