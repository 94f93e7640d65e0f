import { makeVar } from "@apollo/client";

/** A choice that this browser remembers. */
export function preference<const T extends string>(name: string, options: readonly T[], usual: T) {
  const storageName = `satchel:${name}`;
  const stored = localStorage.getItem(storageName);
  const current = makeVar(options.find((option) => option === stored) ?? usual);
  const choose = (option: T) => {
    localStorage.setItem(storageName, option);
    current(option);
  };
  return { options, current, choose };
}
