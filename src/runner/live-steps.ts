interface LiveStep {
  job: string;
  controller: AbortController;
  result: Promise<unknown>;
}

/** The steps that are running in this process, which the engine can neither stop nor tell from dead ones. */
export class LiveSteps {
  readonly #steps = new Map<string, LiveStep>();
  #closing = false;

  /** After a laptop sleeps, the engine starts a step again while it still runs. The second caller joins the first. */
  async run<T>(job: string, name: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const key = `${job}/${name}`;
    if (!this.#closing && !this.#steps.has(key)) {
      const controller = new AbortController();
      const result = work(controller.signal).finally(() => this.#steps.delete(key));
      this.#steps.set(key, { job, controller, result });
    }
    const result = this.#steps.get(key)?.result;
    await Promise.allSettled([result]);
    // A step that shutdown cut short has no result: the next runner must find it unfinished.
    return this.#closing ? new Promise<T>(() => {}) : (result as Promise<T>);
  }

  /** Aborts the job's steps and waits until they have ended. */
  halt(job: string): Promise<void> {
    return this.#abort([...this.#steps.values()].filter((step) => step.job === job));
  }

  close(): Promise<void> {
    this.#closing = true;
    return this.#abort([...this.#steps.values()]);
  }

  async #abort(steps: LiveStep[]): Promise<void> {
    for (const step of steps) step.controller.abort();
    await Promise.allSettled(steps.map((step) => step.result));
  }
}
