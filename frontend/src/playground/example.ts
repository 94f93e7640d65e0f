/** The file that an example's variables are filled from. */
export interface Sample {
  id: string;
  name: string;
  sha256: string;
  size: number;
}

export interface Example {
  title: string;
  query: string;
  variables?: Record<string, unknown>;
  /** Variables that need a real file: the newest one, in the trash or out of it. */
  sample?: { trashed: boolean; variables: (file: Sample) => Record<string, unknown> };
}

export const newestId = { trashed: false, variables: ({ id }: Sample) => ({ id }) };
export const newestIds = { trashed: false, variables: ({ id }: Sample) => ({ ids: [id] }) };
export const trashedIds = { ...newestIds, trashed: true };
