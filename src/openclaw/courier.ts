import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { noticeCard } from '../cards/notice.ts';
import type { Client } from '../client/client.ts';
import { messageOf } from '../core/errors.ts';
import type { Caller } from '../core/job.ts';
import type { Delivery } from '../runner/delivery/notices.ts';
import type { Logger } from './api.ts';
import type { Messenger } from './messenger.ts';

const COURIER: Caller = { channel: 'openclaw', peer: 'courier', via: 'model' };
const POLL_MS = 30_000;
/** How soon a runner that another client starts is noticed. Looking costs one failed connect. */
const LOOK_MS = 500;
const MAX_BACKOFF_MS = 5 * 60_000;
/** How long a gateway that is going down waits for sends in flight, lest the next repeat them. OpenClaw allows 5 s. */
const DRAIN_MS = 4000;

const backoff = (failures: number): number => Math.min(1000 * 2 ** (failures - 1), MAX_BACKOFF_MS);

/** Carries notices from the runner's log to chats: in order for each job, and apart from all other jobs. */
export class Courier {
  readonly #client: Client;
  readonly #messenger: Pick<Messenger, 'send'>;
  readonly #logger: Logger;
  readonly #stopping = new AbortController();
  /** By stream: the send that is in flight or backing off. */
  readonly #busy = new Map<string, Promise<void>>();
  /** By stream: how far its oldest notice has got. */
  readonly #attempts = new Map<string, { seq: number; sent: string[][]; failures: number }>();
  /** Ends the present poll, which leaves out a stream that is now free. */
  #poll = new AbortController();
  /** Notices may be due although the runner has idled out: we were down, or a chat was. */
  #mayBeBehind: boolean;

  /** It works from now until `stop`. */
  constructor(client: Client, messenger: Pick<Messenger, 'send'>, logger: Logger) {
    this.#client = client;
    this.#messenger = messenger;
    this.#logger = logger;
    this.#mayBeBehind = existsSync(client.paths.state);
    void this.#run();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#poll.abort();
    await Promise.race([Promise.all(this.#busy.values()), sleep(DRAIN_MS, undefined, { ref: false })]);
  }

  async #run(): Promise<void> {
    for (let failures = 0; !this.#stopping.signal.aborted; ) {
      this.#poll = new AbortController();
      try {
        for (const delivery of await this.#due(this.#poll.signal)) this.#take(delivery);
        failures = 0;
      } catch (error) {
        if (this.#poll.signal.aborted) continue;
        // One lost connection is only a runner that has ended.
        if (++failures > 1) this.#logger.warn(`Deputy cannot deliver notices: ${messageOf(error)}`);
        await this.#pause(Math.min(backoff(failures), POLL_MS));
      }
    }
  }

  async #due(signal: AbortSignal): Promise<Delivery[]> {
    const except = [...this.#busy.keys()];
    const running = await this.#client.callIfRunning('notices.due', { except, waitMs: POLL_MS }, COURIER, { signal });
    const hasDied = !running && existsSync(this.#client.paths.pidFile);
    const due =
      running?.result ??
      (hasDied || this.#mayBeBehind ? await this.#client.call('notices.due', { except }, COURIER, { signal }) : null);
    this.#mayBeBehind = false;
    if (!due) await this.#pause(LOOK_MS);
    return due ?? [];
  }

  #take(delivery: Delivery): void {
    if (this.#stopping.signal.aborted) return;
    const work = this.#deliver(delivery).finally(() => {
      this.#busy.delete(delivery.stream);
      this.#poll.abort();
    });
    this.#busy.set(delivery.stream, work);
  }

  async #deliver({ stream, seq, event, job, language, chat, conversation, stillMatters }: Delivery): Promise<void> {
    const earlier = this.#attempts.get(stream);
    const attempt = earlier?.seq === seq ? earlier : { seq, sent: [], failures: 0 };
    this.#attempts.set(stream, attempt);
    try {
      const card = stillMatters ? noticeCard(event, job, language) : null;
      const names = event.type === 'job.ended' && event.job.attached?.files;
      if (card && names) card.files = await this.#client.call('notices.files', { job: stream, names }, COURIER);
      if (card) await this.#messenger.send(chat, card, attempt.sent);
      const note = { stream, seq, conversation, ask: card?.about?.ask, messageIds: attempt.sent.flat() };
      await this.#client.call('notices.sent', note, COURIER);
      this.#attempts.delete(stream);
    } catch (error) {
      this.#logger.warn(`Deputy will try ${chat.channel} ${chat.to} again: ${messageOf(error)}`);
      await this.#pause(backoff(++attempt.failures));
      this.#mayBeBehind = true;
    }
  }

  async #pause(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.#stopping.signal }).catch(() => {});
  }
}
