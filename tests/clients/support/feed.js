import { eventually } from "./wait.js";

/** Records what one subscription delivers. */
export class Feed {
  items = [];
  state = "open";
  failure;

  next({ data, errors }) {
    if (errors) this.error(errors);
    else if (data) this.items.push(Object.values(data)[0]);
  }

  error(failure) {
    this.state = "failed";
    this.failure = failure;
  }

  complete() {
    if (this.state === "open") this.state = "complete";
  }

  /** Waits for an item that matches, and returns every item so far. */
  until(matches) {
    return this.#wait(`an item where ${matches}`, () => this.items.some(matches));
  }

  /** Waits for the server to complete the subscription, and returns every item. */
  completed() {
    return this.#wait("completion", () => this.state === "complete");
  }

  async failed() {
    await this.#wait("a failure", () => this.state === "failed");
    return this.failure;
  }

  async #wait(what, reached) {
    const story = () => `${what}; the feed is ${this.state} after ${JSON.stringify(this.items)}`;
    await eventually(story, () => {
      if (reached()) return true;
      if (this.state !== "open") throw new Error(`Expected ${story()}`, { cause: this.failure });
      return false;
    });
    return [...this.items];
  }
}
