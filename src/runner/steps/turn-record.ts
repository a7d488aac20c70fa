import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { AgentEvent, Progress } from '../../core/agent.ts';
import { transcriptFile } from '../../core/paths.ts';
import { head, tail } from '../../core/text.ts';
import type { JobRecord } from '../../store/jobs.ts';
import type { Services } from '../services.ts';

/** The log keeps this much of one message; the transcript keeps it whole. */
const LOGGED_TEXT = 4000;
/** Of one tool's output, the transcript keeps the end. */
const TRANSCRIBED_OUTPUT = 30_000;

/** Stores what happens in one turn of an agent: in the job, the event log and the transcript. */
export class TurnRecord {
  readonly #services: Services;
  readonly #job: JobRecord;
  readonly #session: string;
  readonly #transcript: string;
  readonly #hash = createHash('sha256');
  #lastProgressAt = Date.now();
  #costUsd = 0;

  constructor(services: Services, job: JobRecord, session: string) {
    this.#services = services;
    this.#job = job;
    this.#session = session;
    this.#transcript = transcriptFile(services.paths, job.uuid);
    mkdirSync(dirname(this.#transcript), { recursive: true });
  }

  async add(event: AgentEvent): Promise<void> {
    const { jobs, events } = this.#services.store;
    const { id } = this.#job;
    switch (event.type) {
      case 'session':
        await jobs.update(id, ({ sessions }) => ({ sessions: { ...sessions, [this.#session]: event.session } }));
        return;
      case 'terminal': {
        const { terminal } = event;
        await jobs.update(id, () => ({ terminal }));
        return events.append(id, { type: 'terminal.changed', state: terminal.state, attached: terminal.attached });
      }
      case 'text':
        return events.append(id, { type: 'agent.said', text: head(await this.transcribe(event.text), LOGGED_TEXT) });
      case 'output':
        await this.transcribe(tail(event.text, TRANSCRIBED_OUTPUT));
        return;
      case 'progress':
        // A lasting job's progress comes from its state files.
        if (this.#job.queue) return;
        return this.#progress({ done: event.done, total: event.total, phase: event.phase });
      case 'cost':
        return this.#cost(event.usd);
      case 'done': {
        const transcriptDigest = `sha256:${this.#hash.copy().digest('hex')}`;
        return events.append(id, { type: 'agent.ended', outcome: event.outcome, transcriptDigest });
      }
    }
  }

  /** Returns the text as it was written: redacted. */
  async transcribe(text: string): Promise<string> {
    const redacted = await this.#services.redact(text);
    appendFileSync(this.#transcript, `${redacted}\n\n`);
    this.#hash.update(`${redacted}\n\n`);
    return redacted;
  }

  async #progress(raw: Progress): Promise<void> {
    const { store, settings, redact } = this.#services;
    const progress = await redact(raw);
    await store.jobs.update(this.#job.id, () => ({ progress }));
    if (Date.now() - this.#lastProgressAt < settings.lastGood().config.jobs.progressMinutes * 60_000) return;
    this.#lastProgressAt = Date.now();
    await store.events.append(this.#job.id, { type: 'job.progress', ...progress });
  }

  async #cost(usd: number): Promise<void> {
    const { db, jobs, spending } = this.#services.store;
    const more = usd - this.#costUsd;
    if (more <= 0) return;
    this.#costUsd = usd;
    await db.atomically(async () => {
      const key = this.#session;
      await jobs.update(this.#job.id, ({ costs }) => ({ costs: { ...costs, [key]: (costs[key] ?? 0) + more } }));
      await spending.add(more);
    });
  }
}
