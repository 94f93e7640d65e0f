import { useQuery } from "@apollo/client/react";
import { Cloud } from "lucide-react";
import { UsageDocument } from "#graphql";
import { formatBytes } from "../i18n/format";
import { useText } from "../i18n/language";

const NEARLY_FULL = 0.9;

export function Usage() {
  const { shell } = useText();
  // The list's query keeps these figures current.
  const { data } = useQuery(UsageDocument);
  if (!data) return null;
  const { usedBytes, quotaBytes } = data.viewer.organization;
  const used = formatBytes(usedBytes);

  if (quotaBytes === null) {
    return (
      <p className="usage unlimited">
        <Cloud />
        {shell.used(used)}
      </p>
    );
  }
  const share = usedBytes >= quotaBytes ? 1 : usedBytes / quotaBytes;
  return (
    <div className="usage" data-full={share >= NEARLY_FULL || undefined}>
      <div className="bar">
        <div style={{ scale: `${share} 1` }} />
      </div>
      <p>{shell.usedOf(used, formatBytes(quotaBytes))}</p>
      {share >= NEARLY_FULL && <p>{shell.nearlyFull}</p>}
    </div>
  );
}
