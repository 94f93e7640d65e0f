import { Check, Copy } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useText } from "../i18n/language";
import { Button } from "./Button";
import { copyText } from "./copyText";

const CONFIRM_MS = 2500;

export function CopyField(props: { label: string; value: string; autoFocus?: boolean }) {
  const { label, value, autoFocus } = props;
  const { common } = useText();
  const input = useRef<HTMLInputElement>(null);
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    if (!isCopied) return undefined;
    const timer = setTimeout(() => setCopied(false), CONFIRM_MS);
    return () => clearTimeout(timer);
  }, [isCopied]);

  async function copy() {
    if (await copyText(value)) setCopied(true);
    else input.current?.select();
  }

  return (
    <div className="field copy-field">
      <input
        ref={input}
        aria-label={label}
        readOnly
        value={value}
        onFocus={({ target }) => target.select()}
      />
      <Button icon={isCopied ? Check : Copy} autoFocus={autoFocus} onPress={() => void copy()}>
        <span aria-live="polite">{isCopied ? common.copied : common.copy}</span>
      </Button>
    </div>
  );
}
