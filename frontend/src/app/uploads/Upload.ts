import type { Problem } from "../api/problems";
import { Speedometer } from "./Speedometer";

const BEFORE_ANSWER = ["waiting", "hashing", "sending", "reconnecting"] as const;
const ENDED = ["stored", "instant", "failed", "cancelled"] as const;

export type Phase = (typeof BEFORE_ANSWER)[number] | "queued" | "storing" | (typeof ENDED)[number];

const among = (phases: readonly Phase[], phase: Phase) => phases.includes(phase);

let lastId = 0;

/** One attempt to put one file on the drive. Once it has ended it never changes. */
export class Upload {
  readonly id = ++lastId;
  readonly size: number;
  phase: Phase = "waiting";
  /** How far the present phase has come. */
  bytesDone = 0;
  problem?: Problem;
  /** Set once the server has made the file. */
  fileId?: string;
  /** Called when it is cancelled, by whichever step is working on it. */
  onCancel?: () => void;
  #speedometer?: Speedometer;

  constructor(
    readonly file: File,
    private readonly onChange: () => void,
  ) {
    this.size = file.size;
  }

  get canCancel() {
    return among(BEFORE_ANSWER, this.phase);
  }

  get canRetry() {
    return this.phase === "failed" || this.phase === "cancelled";
  }

  get hasEnded() {
    return among(ENDED, this.phase);
  }

  get bytesPerSecond() {
    return this.#speedometer?.read() ?? 0;
  }

  enter(phase: Phase, bytesDone = 0) {
    if (this.hasEnded) return;
    if (phase !== this.phase) this.#speedometer = undefined;
    this.phase = phase;
    this.bytesDone = bytesDone;
    if (bytesDone > 0 && bytesDone < this.size) {
      (this.#speedometer ??= new Speedometer()).record(bytesDone);
    }
    this.onChange();
  }

  fail(problem: Problem) {
    if (this.hasEnded) return;
    this.problem = problem;
    this.enter("failed");
  }

  cancel() {
    if (!this.canCancel) return;
    this.enter("cancelled");
    this.onCancel?.();
  }
}
