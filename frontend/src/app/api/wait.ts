export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Waits longer after each failure, and unevenly, so that a school does not return all at once. */
export function backOff(failures: number): Promise<void> {
  return sleep(Math.min(400 * 2 ** failures, 5000) * (0.5 + Math.random() / 2));
}
