export interface ClockLimits {
  /** The working time that is left. */
  limitMs: number;
  stallMs: number;
  onLimit(): void;
  onStall(): void;
}

/** No longer than a second, and short enough for the shortest limit that anyone would set. */
const TICK_MS = 250;

/** Counts an agent's working time and its silences. Time spent waiting for a person, or asleep, is neither. */
export class TurnClock {
  workedMs = 0;
  /** A person has taken the terminal over. */
  attended = false;
  #silentMs = 0;
  #waits = 0;
  readonly #timer: NodeJS.Timeout;

  constructor({ limitMs, stallMs, onLimit, onStall }: ClockLimits) {
    // Counting ticks, not reading the time, is what leaves out a laptop's sleep.
    this.#timer = setInterval(() => {
      if (this.#waits > 0 || this.attended) return;
      this.workedMs += TICK_MS;
      this.#silentMs += TICK_MS;
      if (this.workedMs >= limitMs) onLimit();
      else if (this.#silentMs >= stallMs && this.#silentMs - TICK_MS < stallMs) onStall();
    }, TICK_MS);
  }

  heard(): void {
    this.#silentMs = 0;
  }

  async paused<T>(wait: () => Promise<T>): Promise<T> {
    this.heard();
    this.#waits++;
    try {
      return await wait();
    } finally {
      this.#waits--;
    }
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
