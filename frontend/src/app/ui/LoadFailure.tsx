import { CloudOff } from "lucide-react";
import { useTransition } from "react";
import { problemOf } from "../api/problems";
import { useText } from "../i18n/language";
import { Button } from "./Button";
import { Notice } from "./Notice";

export function LoadFailure({ error, retry }: { error: unknown; retry: () => unknown }) {
  const text = useText();
  const [isPending, startTransition] = useTransition();
  // Another failure comes back here as `error`.
  const tryAgain = () =>
    startTransition(async () => {
      await Promise.allSettled([retry()]);
    });
  return (
    <Notice icon={CloudOff} title={text.common.loadFailed} hint={text.problems[problemOf(error)]}>
      <Button variant="primary" isPending={isPending} onPress={tryAgain}>
        {text.common.retry}
      </Button>
    </Notice>
  );
}
