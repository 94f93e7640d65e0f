import { Component, Suspense, type ReactNode } from "react";
import { LoadFailure } from "./LoadFailure";
import { Spinner } from "./Spinner";

interface Props {
  /** Of the box that stands in for the children. */
  className: string;
  children: ReactNode;
}

/** Holds the place of a page whose script is loaded on demand. */
export class Deferred extends Component<Props, { error?: unknown }> {
  state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  render() {
    const { className, children } = this.props;
    const { error } = this.state;
    const waiting = (
      <div className={className}>
        <Spinner />
      </div>
    );
    if (!error) return <Suspense fallback={waiting}>{children}</Suspense>;
    // A browser does not fetch a failed script again, and a newer server may not have it.
    return (
      <div className={className}>
        <LoadFailure error={error} retry={() => location.reload()} />
      </div>
    );
  }
}
