import { print, type OperationDefinitionNode } from "graphql";

/**
 * Gives the picked files to an operation's `Upload` variables: a list takes them all, and single
 * variables take one each, in order. Throws when a required variable is left without a file.
 */
export function uploadVariables(
  definition: OperationDefinitionNode,
  picked: readonly File[],
): Record<string, File | readonly File[]> {
  const variables: Record<string, File | readonly File[]> = {};
  const unused = [...picked];
  for (const { variable, type } of definition.variableDefinitions ?? []) {
    const name = variable.name.value;
    const written = print(type);
    if (!/^\[?Upload\b/.test(written)) continue;

    const everything = picked.length > 0 ? picked : undefined;
    const value = written.startsWith("[") ? everything : unused.shift();
    if (value) {
      variables[name] = value;
    } else if (written.endsWith("!")) {
      throw new Error(
        `No file is picked for $${name}. Press “Choose files” at the top, then run this again.`,
      );
    }
  }
  return variables;
}
