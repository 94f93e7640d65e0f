/** `navigator.clipboard` is absent on plain HTTP, where only a selection can be copied. */
export async function copyText(text: string): Promise<boolean> {
  if (isSecureContext) {
    try {
      await navigator.clipboard.writeText(text);
      return true;
    } catch {
      // The permission was refused, which the older way does not need.
    }
  }
  const focused = document.activeElement as HTMLElement;
  const source = Object.assign(document.createElement("textarea"), { value: text, readOnly: true });
  source.style.cssText = "position: fixed; opacity: 0";
  // A dialog lets nothing outside it take the focus.
  (focused.closest('[role="dialog"]') ?? document.body).append(source);
  source.select();
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- nothing else works on plain HTTP
  const isCopied = document.execCommand("copy");
  focused.focus();
  source.remove();
  return isCopied;
}
