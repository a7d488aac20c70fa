import { setTimeout as sleep } from 'node:timers/promises';
import type { Card } from '../cards/card.ts';
import { remarkCard } from '../cards/chat.ts';
import { errorCard, noticeCard } from '../cards/notice.ts';
import { wordsIn } from '../cards/words.ts';
import type { Client } from '../client/client.ts';
import { type Command, entryOf } from '../commands/command.ts';
import { DeputyError, messageOf } from '../core/errors.ts';
import type { Caller } from '../core/job.ts';
import type { Language } from '../core/route.ts';
import { parseCommand } from '../routing/command.ts';
import { languageOf } from '../routing/language.ts';
import { chatAnswer } from './commands.ts';
import { Enclosures } from './enclosures.ts';
import type { Messenger } from './messenger.ts';

const ACKNOWLEDGE_MS = 2500;

/** Answers a person's commands, whatever goes wrong. Each method returns the text that is left for the host to say. */
export class Responder {
  readonly #client: Client;
  readonly #messenger: Messenger;
  readonly #enclosures = new Enclosures();

  constructor(client: Client, messenger: Messenger) {
    this.#client = client;
    this.#messenger = messenger;
  }

  /** `text` is what followed `/deputy`, typed or from a button. */
  async toTyped(text: string, caller: Caller): Promise<string> {
    try {
      const { command, language, isRepeat } = await this.#client.call('heard', { text, typed: true }, caller);
      return await this.to(command ?? { verb: 'help' }, caller, language, isRepeat);
    } catch (error) {
      const command = parseCommand(text, () => true);
      return this.#messenger.answer(caller, await this.#failure(error, command, caller, languageOf(text) ?? 'en'));
    }
  }

  /** For an `/approve` that OpenClaw has answered already. It does nothing unless the id is one of ours. */
  async toOverheardApproval(id: string, decision: string, caller: Caller): Promise<string> {
    const waiting = await this.#client.callIfRunning('approvals', {}, caller).catch(() => null);
    if (!waiting?.result.some((approval) => approval.id === id)) return '';
    const { language } = await this.#client.call('heard', { text: '', typed: true }, { ...caller, message: undefined });
    await this.#messenger.answer(caller, [remarkCard(wordsIn(language).chat.hostDoesNotKnow)]);
    return this.toTyped(`approve ${id} ${decision}`, caller);
  }

  async to(command: Command, caller: Caller, language: Language, isRepeat = false): Promise<string> {
    // Someone who did mean the same words twice must not be left to think that they were acted on twice.
    const preface = isRepeat ? [remarkCard(wordsIn(language).cameTwice)] : [];
    const answer = (cards: Card[]): Promise<string> => this.#messenger.answer(caller, [...preface, ...cards]);
    // What a follow-up or an answer quotes is our own card.
    const sender = this.#enclosures.with(caller, { texts: command.verb === 'start' });
    const isWords = ['start', 'reply', 'answer'].includes(command.verb);
    const work = chatAnswer(command, this.#client, isWords ? sender : caller, language).catch((error) =>
      this.#failure(error, command, caller, language),
    );
    if (!caller.chat || !entryOf(command.verb).slow || !('job' in command)) return answer(await work);
    const cards = await Promise.race([work, sleep(ACKNOWLEDGE_MS, undefined, { ref: false })]);
    if (cards) return answer(cards);
    // The chat takes no other message until we return, so the outcome follows by itself.
    const text = await answer([remarkCard(wordsIn(language).working(command.job), command.job)]);
    void work.then((outcome) => this.#messenger.answer(caller, outcome));
    return text;
  }

  /** On Telegram anybody's press takes a card's buttons away, so after the wrong person's the card is sent again. */
  async #failure(error: unknown, command: Command, caller: Caller, language: Language): Promise<Card[]> {
    const code = error instanceof DeputyError ? error.code : 'internal';
    const ask = 'id' in command ? command.id : undefined;
    const job = 'job' in command ? command.job : undefined;
    const mayBeAnothers = (ask ?? job) !== undefined && (code === 'refused' || code === 'not-found');
    const again = mayBeAnothers
      ? await this.#client.callIfRunning('notices.again', { ask, job }, caller).catch(() => null)
      : null;
    const seen = again?.result;
    const message = seen && job && code === 'not-found' ? wordsIn(language).notYours(job) : messageOf(error);
    const resent = seen && caller.channel === 'telegram' ? [noticeCard(seen.event, seen.job, language)] : [];
    return [errorCard(code, message, language, mayBeAnothers ? undefined : job), ...resent];
  }
}
