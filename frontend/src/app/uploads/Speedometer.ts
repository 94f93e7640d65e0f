const WINDOW_MS = 4000;
const SHORTEST_MS = 200;

/** The rate of a growing byte count over the last few seconds. */
export class Speedometer {
  #samples: { time: number; bytes: number }[] = [];

  record(bytes: number) {
    const time = performance.now();
    // A request that starts over counts from zero again.
    const stillTrue = this.#samples.filter((it) => it.time > time - WINDOW_MS && it.bytes <= bytes);
    this.#samples = [...stillTrue, { time, bytes }];
  }

  /** In bytes a second, and zero until there is enough to go by. */
  read(): number {
    const [first, last] = [this.#samples[0], this.#samples.at(-1)];
    if (!first || !last || last.time - first.time < SHORTEST_MS) return 0;
    return ((last.bytes - first.bytes) * 1000) / (last.time - first.time);
  }
}
