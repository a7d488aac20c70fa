import { styleText } from 'node:util';
import { headline, progressLine, timeAndCost } from '../cards/facts.ts';
import { visible } from '../cards/visible.ts';
import { wordsIn } from '../cards/words.ts';
import type { JobView } from '../core/job.ts';
import { oneLine } from '../core/text.ts';
import type { Terminal } from './terminal.ts';

const REFRESH_MS = 1000;
const ERASE = '\r\x1b[2K';
/** With wrapping off the terminal cuts the line itself, however wide its characters are. */
const unwrapped = (text: string): string => `\x1b[?7l${text}\x1b[?7h`;

/** The last line of a terminal, which keeps saying where a job stands. In a pipe it writes nothing. */
export class StatusLine implements Disposable {
  readonly #timer: NodeJS.Timeout | undefined;
  #job: JobView;
  #shown = false;
  #holds = 0;

  constructor({ client, caller }: Terminal, job: JobView) {
    this.#job = job;
    if (!process.stderr.isTTY || process.env.TERM === 'dumb') return;
    const refresh = async (): Promise<void> => {
      // A lost runner is for the stream of events to report, and to replace.
      const now = await client.callIfRunning('show', { job: job.id }, caller).catch(() => null);
      this.#job = now?.result ?? this.#job;
      this.#draw();
      this.#timer?.refresh();
    };
    this.#timer = setTimeout(() => void refresh(), REFRESH_MS);
    process.prependListener('SIGINT', this.#erase);
    this.#draw();
  }

  /** Makes way for other output, or for a prompt, until that is done. */
  async makeWay(write: () => unknown): Promise<void> {
    this.#erase();
    this.#holds++;
    try {
      await write();
    } finally {
      this.#holds--;
      this.#draw();
    }
  }

  [Symbol.dispose](): void {
    this.#holds = Infinity;
    clearTimeout(this.#timer);
    process.off('SIGINT', this.#erase);
    this.#erase();
  }

  #draw(): void {
    if (!this.#timer || this.#holds > 0) return;
    const job = this.#job;
    const words = wordsIn(job.language);
    const facts = [headline(job, words), timeAndCost(job, words), job.progress && progressLine(job.progress, words)];
    const line = visible(oneLine(facts.filter(Boolean).join(' · '), 200));
    process.stderr.write(ERASE + unwrapped(styleText('cyan', line, { stream: process.stderr })));
    this.#shown = true;
  }

  readonly #erase = (): void => {
    if (this.#shown) process.stderr.write(ERASE);
    this.#shown = false;
  };
}
