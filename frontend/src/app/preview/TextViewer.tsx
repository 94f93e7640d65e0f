import { useEffect, useState } from "react";
import { formatBytes } from "../i18n/format";
import { useText } from "../i18n/language";
import { LoadFailure } from "../ui/LoadFailure";
import { Spinner } from "../ui/Spinner";
import { MOST_TEXT_BYTES, readText } from "./readText";

export function TextViewer({ url, size, name }: { url: string; size: number; name: string }) {
  const text = useText();
  const [result, setResult] = useState<{ content: string } | { error: unknown }>();
  const isLoading = result === undefined;

  useEffect(() => {
    if (!isLoading) return undefined;
    const reading = new AbortController();
    readText(url, size, reading.signal).then(
      (content) => setResult({ content }),
      (error: unknown) => reading.signal.aborted || setResult({ error }),
    );
    return () => reading.abort();
  }, [url, size, isLoading]);

  if (isLoading) return <Spinner />;
  if ("error" in result)
    return <LoadFailure error={result.error} retry={() => setResult(undefined)} />;
  return (
    <section className="paper" aria-label={name} tabIndex={0}>
      {size > MOST_TEXT_BYTES && (
        <p className="note">{text.preview.truncated(formatBytes(MOST_TEXT_BYTES))}</p>
      )}
      <pre>{result.content}</pre>
    </section>
  );
}
