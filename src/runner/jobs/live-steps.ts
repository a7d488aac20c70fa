interface LiveStep {
  job: string;
  /** Absent for what a person does to a job that has ended. */
  run?: number;
  controller: AbortController;
  result: Promise<unknown>;
}

/** The steps that are running in this process, which the engine can neither stop nor tell from dead ones. */
export class LiveSteps {
  readonly #steps = new Map<string, LiveStep>();
  #closing = false;

  /** After a laptop sleeps, the engine starts a step again while it still runs. The second caller joins the first. */
  async run<T>(
    { job, run }: { job: string; run?: number },
    name: string,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const key = `${job}/${run}/${name}`;
    if (!this.#closing && !this.#steps.has(key)) {
      const controller = new AbortController();
      const result = work(controller.signal).finally(() => this.#steps.delete(key));
      this.#steps.set(key, { job, run, controller, result });
    }
    const result = this.#steps.get(key)?.result;
    await Promise.allSettled([result]);
    // A step that shutdown cut short has no result: the next runner must find it unfinished.
    return this.#closing ? new Promise<T>(() => {}) : (result as Promise<T>);
  }

  runs(): { job: string; run: number }[] {
    return [...this.#steps.values()].flatMap(({ job, run }) => (run === undefined ? [] : { job, run }));
  }

  /** Aborts the job's steps, or those of one of its runs, and waits until they have ended. */
  halt(job: string, run?: number): Promise<void> {
    const steps = [...this.#steps.values()].filter((step) => step.job === job);
    return this.#abort(run === undefined ? steps : steps.filter((step) => step.run === run));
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
