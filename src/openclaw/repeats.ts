import { hash } from 'node:crypto';
import type { Client } from '../client/client.ts';
import { messageOf } from '../core/errors.ts';
import { type Caller, conversationOf, peerName } from '../core/job.ts';
import type { Logger } from './api.ts';

/** OpenClaw takes a message off its queue just after we return. This leaves room for a machine under load. */
const ANSWERED_SETTLES_MS = 15_000;
/** It tries again at most three minutes apart. After longer, it has got the answer through by itself. */
const UNANSWERED_SETTLES_MS = 5 * 60_000;
/** The assistant's turn has ended by then, or has at least saved the call's result. */
const TURN_SETTLES_MS = 5 * 60_000;

/**
 * OpenClaw hands a message over again if it dies before we have answered, or if the answer cannot be sent. So each
 * message gets a name, under which the runner keeps what it did until the message can no longer come back.
 */
export class Repeats {
  readonly #client: Client;
  readonly #logger: Logger;
  /** By name: messages that this gateway has just handled. */
  readonly #settling = new Map<string, { isAnswered: boolean; timer: NodeJS.Timeout }>();

  constructor(client: Client, logger: Logger) {
    this.#client = client;
    this.#logger = logger;
  }

  /**
   * `answer` returns the text that it could not send, or null if the message is not ours.
   * A command from a channel's own menu has no `id`, and is known by its words alone.
   */
  async guard<Unsent extends string | null>(
    sender: Caller,
    { id, text }: { id?: string; text: string },
    answer: (caller: Caller) => Promise<Unsent>,
  ): Promise<Unsent> {
    // Only a channel has such a queue.
    if (!sender.chat) return answer(sender);
    const message = await this.#name(sender, [id, text]);
    const unsent = await answer({ ...sender, message });
    if (unsent === '') this.#settleAfter(ANSWERED_SETTLES_MS, message, sender, true);
    else if (unsent !== null) this.#settleAfter(UNANSWERED_SETTLES_MS, message, sender, false);
    return unsent;
  }

  /**
   * After a crash OpenClaw resumes the assistant's turn, which may make its last call again. That has a new id, so a
   * call is known by what it `asks`.
   */
  async guardCall<Result>(sender: Caller, asks: unknown[], call: (caller: Caller) => Promise<Result>): Promise<Result> {
    const message = await this.#name(sender, asks);
    const result = await call({ ...sender, message });
    this.#settleAfter(TURN_SETTLES_MS, message, sender, true);
    return result;
  }

  async #name(sender: Caller, said: unknown[]): Promise<string> {
    const message = hash('sha256', JSON.stringify([peerName(sender), conversationOf(sender), ...said]));
    const earlier = this.#settling.get(message);
    clearTimeout(earlier?.timer);
    // This gateway does not repeat what it has answered, so the same is meant once more.
    if (earlier?.isAnswered) await this.#settle(message, sender);
    return message;
  }

  #settleAfter(ms: number, message: string, sender: Caller, isAnswered: boolean): void {
    const timer = setTimeout(() => this.#settle(message, sender), ms).unref();
    this.#settling.set(message, { isAnswered, timer });
  }

  async #settle(message: string, sender: Caller): Promise<void> {
    this.#settling.delete(message);
    await this.#client
      .callIfRunning('settled', { message }, sender)
      .catch((error) => this.#logger.warn(`Deputy could not drop a receipt: ${messageOf(error)}`));
  }
}
