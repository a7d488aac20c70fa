import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Question } from '../core/agent.ts';
import { DeputyError } from '../core/errors.ts';
import type { Decision, PendingQuestion } from '../core/job.ts';
import { digest } from '../evidence/chain.ts';
import type { Redactor } from '../evidence/redact.ts';
import { type ApprovalAsk, type Ask, isOverdue, newAskId, noSuchAsk } from '../store/asks.ts';
import type { Store } from '../store/store.ts';

/** Where approvals and questions wait for a person. The stored row is the truth, so they outlive the runner. */
export class Desk {
  readonly #store: Store;
  readonly #redact: Redactor;
  readonly #inbox: string;

  /** `inbox` is a folder that mirrors pending approvals as files, for when chat is down. */
  constructor(store: Store, redact: Redactor, inbox: string) {
    this.#store = store;
    this.#redact = redact;
    this.#inbox = inbox;
  }

  /** The ask that this very call left open before a restart, if any. */
  async reopen(stream: string, callDigest: string): Promise<Ask | undefined> {
    return (await this.#store.asks.open(stream)).find((ask) => ask.digest === callDigest);
  }

  async post(ask: Ask): Promise<Ask> {
    const { db, asks, events } = this.#store;
    await db.atomically(async () => {
      await asks.save(ask);
      await events.append(
        ask.stream,
        ask.kind === 'approval'
          ? { type: 'approval.requested', approval: ask.approval }
          : { type: 'question.asked', question: ask.question },
      );
    });
    if (ask.kind === 'approval') {
      const decide = [`deputy approve ${ask.id}`, `deputy deny ${ask.id}`];
      mkdirSync(this.#inbox, { recursive: true });
      writeFileSync(this.#fileOf(ask), JSON.stringify({ ...ask.approval, decide }, null, 2));
    }
    return ask;
  }

  /**
   * Waits for the answer or the expiry, then takes it and runs `use` in one transaction. An answer is taken once: if
   * an identical call got there first, the result is undefined.
   */
  async take<T>(waiting: Ask, signal: AbortSignal, use: (ask: Ask) => Promise<T>): Promise<T | undefined> {
    const { db, asks } = this.#store;
    await this.settled(waiting, signal);
    return db.atomically(async () => {
      const ask = await asks.get(waiting.id);
      if (!ask || ask.state === 'used') return undefined;
      if (ask.state === 'answered') await asks.save({ ...ask, state: 'used' });
      else await this.lapse(ask);
      return use(ask);
    });
  }

  /** The question's ask: the one that is open, answered or not, or else a new one. */
  async put(job: string, requester: string, raw: Question): Promise<Ask> {
    const base = { id: newAskId(), stream: job, digest: digest(raw), requester, state: 'pending' } as const;
    const question = { ...(await this.#redact(raw)), id: base.id, job };
    return (await this.reopen(job, base.digest)) ?? this.post({ ...base, kind: 'question', question });
  }

  /** Returns once the ask is no longer pending, or has expired. */
  async settled(waiting: Ask, signal?: AbortSignal): Promise<void> {
    const { db, asks } = this.#store;
    const deadline = waiting.kind === 'approval' ? Date.parse(waiting.approval.expiresAt) : undefined;
    const isSettled = async (): Promise<true | undefined> =>
      (await asks.get(waiting.id))?.state === 'pending' ? undefined : true;
    await db.until(isSettled, { topic: waiting.stream, deadline, signal });
  }

  /** Puts an agent's question to the job's requester, and waits for as long as it takes. */
  async question(job: string, requester: string, raw: Question, signal: AbortSignal): Promise<string> {
    for (;;) {
      const ask = await this.put(job, requester, raw);
      const answer = await this.take(ask, signal, async ({ words }) => words && this.#store.vault.open(words));
      if (answer !== undefined) return answer;
    }
  }

  async decide(id: string, decision: Decision, by: string, reason?: string): Promise<ApprovalAsk> {
    const { db, asks, events, vault } = this.#store;
    return db.atomically(async () => {
      const ask = await this.#answerable(id);
      if (ask.kind !== 'approval') throw new DeputyError('input', `${id} is a question: answer it in words.`);
      if (decision === 'allow-job' && !ask.approval.grantable) {
        throw new DeputyError('refused', `${id} can only be allowed once, not for the rest of the job.`);
      }
      const words = reason ? vault.seal(reason) : undefined;
      await asks.save({ ...ask, state: 'answered', decision, answeredBy: by, words });
      await events.append(ask.stream, { type: 'approval.decided', id, decision, by, reason });
      rmSync(this.#fileOf(ask), { force: true });
      return ask;
    });
  }

  /** A bare number picks that option. Returns the answer as the agent will hear it. */
  async answer(id: string, text: string, by: string): Promise<{ question: PendingQuestion; answer: string }> {
    const { db, asks, events, vault } = this.#store;
    return db.atomically(async () => {
      const ask = await this.#answerable(id);
      if (ask.kind !== 'question') throw new DeputyError('input', `${id} is an approval: allow it or deny it.`);
      const number = /^\s*(\d+)[.)]?\s*$/.exec(text.normalize('NFKC'))?.[1];
      const answer = (number && ask.question.options[Number(number) - 1]?.label) || text;
      await asks.save({ ...ask, state: 'answered', answeredBy: by, words: vault.seal(answer) });
      await events.append(ask.stream, { type: 'question.answered', id, answer, by });
      return { question: ask.question, answer };
    });
  }

  /** Closes an ask that nothing waits for any more, so that no later call can use it. */
  async lapse(ask: Ask): Promise<void> {
    await this.#store.asks.save({ ...ask, state: 'lapsed' });
    rmSync(this.#fileOf(ask), { force: true });
  }

  async lapseAll(stream: string): Promise<void> {
    for (const ask of await this.#store.asks.open(stream)) await this.lapse(ask);
  }

  async #answerable(id: string): Promise<Ask> {
    const ask = await this.#store.asks.get(id);
    if (!ask) throw noSuchAsk(id);
    if (ask.answeredBy) {
      const how = ask.kind === 'question' ? 'answered' : ask.decision === 'deny' ? 'denied' : 'allowed';
      throw new DeputyError('conflict', `${id} was already ${how} by ${ask.answeredBy}. Nothing changed.`);
    }
    if (ask.state === 'lapsed' || isOverdue(ask)) {
      throw new DeputyError('conflict', `Too late: ${id} expired, or its job moved on. Nothing was run.`);
    }
    return ask;
  }

  #fileOf(ask: Ask): string {
    return join(this.#inbox, `${ask.id}.json`);
  }
}
