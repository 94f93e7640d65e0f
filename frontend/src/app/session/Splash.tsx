import { LoadFailure } from "../ui/LoadFailure";
import { Spinner } from "../ui/Spinner";

/** Fills the window until a page's first answer has come. */
export function Splash({ error, retry }: { error: unknown; retry: () => unknown }) {
  return (
    <main className="splash">
      {error ? <LoadFailure error={error} retry={retry} /> : <Spinner />}
    </main>
  );
}
