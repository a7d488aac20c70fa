import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { type AnswerRequest, answerIn, answerInstructions } from '../../agents/instructions.ts';

/** As an agent's name in `gate.council.seats`. */
export const HOST_SEAT = 'openclaw';

/** The plugin looks for a new runner twice a second. */
const PICK_UP_MS = 5000;

/** No gateway is running, as at a terminal with OpenClaw shut. */
export class NoGateway extends Error {}

export interface HostBallot {
  id: string;
  instructions: string;
  prompt: string;
}

export type HostReply = { text: string } | { problem: string };

/** A seat on OpenClaw's own model. Only the plugin can reach that, so it comes here for ballots. */
export class HostSeat {
  /** OpenClaw keeps its own books. */
  readonly unpriced = true;
  readonly #waiting = new Map<string, HostBallot>();
  readonly #news = new EventEmitter().setMaxListeners(0);

  async answer(request: AnswerRequest): Promise<unknown> {
    const id = randomUUID();
    const unclaimed = new AbortController();
    const timer = setTimeout(() => this.#waiting.has(id) && unclaimed.abort(), PICK_UP_MS);
    const replied = once(this.#news, id, { signal: AbortSignal.any([request.signal, unclaimed.signal]) });
    this.#waiting.set(id, { id, instructions: answerInstructions(request), prompt: request.prompt });
    this.#news.emit('ballot');
    try {
      const [reply] = (await replied) as [HostReply];
      if ('problem' in reply) throw new Error(reply.problem);
      return answerIn({ outcome: 'finished', text: reply.text }, request);
    } catch (error) {
      throw unclaimed.signal.aborted ? new NoGateway("OpenClaw's gateway is not running.") : error;
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(id);
    }
  }

  /** Hands out the ballots that wait, or the first to come before `signal` aborts. */
  async take(signal: AbortSignal): Promise<HostBallot[]> {
    if (this.#waiting.size === 0) await once(this.#news, 'ballot', { signal }).catch(() => {});
    const ballots = [...this.#waiting.values()];
    this.#waiting.clear();
    return ballots;
  }

  reply(id: string, reply: HostReply): void {
    this.#news.emit(id, reply);
  }
}
