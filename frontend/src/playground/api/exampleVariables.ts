import type { Example, Sample } from "../example";
import { messageOf, request } from "./http";

const NEWEST = `query PlaygroundSample($trashed: Boolean!) {
  files(first: 1, filter: { trashed: $trashed }) { nodes { id name sha256 size } }
}`;

interface Filled {
  variables?: Record<string, unknown>;
  /** Says which file the variables name, or why they name none. */
  note?: string;
}

/** An example's variables, with a real file's id where it needs one. */
export async function exampleVariables(example: Example, key: string): Promise<Filled> {
  if (!example.sample) return { variables: example.variables };
  if (!key) return { note: "This needs a file’s ID. Set a key, then click here again." };

  const { trashed, variables } = example.sample;
  try {
    const operation = { query: NEWEST, variables: { trashed } };
    const [file] = (await request<{ files: { nodes: Sample[] } }>(operation, key)).files.nodes;
    if (file) return { variables: variables(file), note: `Filled in for ${file.name}` };
    const step = trashed ? "Move a file to the trash" : "Upload a file";
    return { note: `${step} first, then click here again.` };
  } catch (error) {
    return { note: messageOf(error) };
  }
}
