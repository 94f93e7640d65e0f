import { useApolloClient } from "@apollo/client/react";
import {
  PurgeFilesDocument,
  RestoreFilesDocument,
  RetryFilesDocument,
  TrashFilesDocument,
} from "#graphql";
import { problemOf } from "../api/problems";
import { refreshList } from "../files/refreshList";
import { useText } from "../i18n/language";
import { useSession } from "../session/session";
import { confirmFirst } from "../ui/Confirmation";
import { toast } from "../ui/Toasts";
import { changeInBatches, trashedIds, type BatchMutation } from "./batches";

/** Changes to many files at once. Each ends by saying how it went. */
export function useEdits() {
  const client = useApolloClient();
  const { outcomes, problems: reasons, confirm, commands } = useText();
  const { maxBatchItems } = useSession().server;

  async function change(
    mutation: BatchMutation,
    ids: string[],
    describe: (count: number) => string,
    undo?: (ids: string[]) => void,
  ) {
    const { changed, problems } = await changeInBatches(client, mutation, ids, maxBatchItems);
    if (changed.length > 0) await refreshList(client);
    toast(
      problems[0]
        ? outcomes.unchanged(problems.length, reasons[problems[0]])
        : describe(changed.length),
      undo && changed.length > 0 ? () => undo(changed) : undefined,
    );
  }

  const restore = (ids: string[]) => void change(RestoreFilesDocument, ids, outcomes.restored);
  const purge = (ids: string[]) => void change(PurgeFilesDocument, ids, outcomes.purged);
  const askFirst = (title: string, onConfirm: () => void) =>
    confirmFirst({ title, detail: confirm.final, action: commands.purge, onConfirm });

  return {
    restore,
    trash: (ids: string[]) => void change(TrashFilesDocument, ids, outcomes.trashed, restore),
    storeAgain: (ids: string[]) => void change(RetryFilesDocument, ids, outcomes.queued),
    purge: (ids: string[]) => askFirst(confirm.purge(ids.length), () => purge(ids)),
    emptyTrash: () =>
      askFirst(confirm.emptyTrash, () => {
        toast(outcomes.emptying);
        trashedIds(client).then(purge, (error: unknown) => toast(reasons[problemOf(error)]));
      }),
  };
}
