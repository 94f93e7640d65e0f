import { useEffect, useRef, type RefObject } from "react";

/**
 * Opening a folder removes the row or the breadcrumb that had the focus, so its first row takes it.
 * `folderId` is empty at the top level, and undefined while nothing is listed.
 */
export function useFocusOnArrival(folderId: string | undefined, list: RefObject<Element | null>) {
  const left = useRef(folderId);
  useEffect(() => {
    const from = left.current;
    left.current = folderId;
    if (from === undefined || from === folderId) return undefined;
    // The rows come one rendering after their list.
    const frame = requestAnimationFrame(() => {
      if (document.activeElement !== document.body) return;
      list.current?.querySelector<HTMLElement>("[data-item]")?.focus();
    });
    return () => cancelAnimationFrame(frame);
  }, [folderId, list]);
}
