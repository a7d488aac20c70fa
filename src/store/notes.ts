import { type Caller, type CardTopic, conversationOf, peerName } from '../core/job.ts';
import type { Language } from '../core/route.ts';
import type { Database } from './database.ts';
import type { Sealed } from './vault.ts';

/** Each kind of note, and what it holds. */
interface NoteKinds {
  /** By requester and conversation: the project that they last meant. */
  project: string;
  /** By requester: the language that they last wrote in. */
  language: Language;
  /** By requester and conversation: a request that waits to hear which project it is for. */
  draft: { request: Sealed; choices: string[]; at: string };
  /** The keys that a fleet shares, sealed once under each database password. */
  keys: { salt: string; fingerprint: string; sealed: Sealed[] };
  /** By machine: a runner of the fleet, as it last reported. */
  runner: { machine: string; version: string; seenAt: string; jobs: number; slots: number };
  /** By installation: digests of the policy to compare with, and the damage to the log that a person knows of. */
  accepted: { policy: Record<string, string>; damage: string[] };
  /** By installation: the critical failures of its last audit. */
  blockers: string[];
  /** By webhook: when it was added, in epoch milliseconds. */
  webhook: number;
  /** The files of the spool that were logged last, which a crash may have kept from being removed. */
  spool: string[];
  /** By conversation and message id: what a card that we sent is about. */
  card: CardTopic;
  /** By conversation and ask: when its card was last shown there, in epoch milliseconds. */
  shown: number;
  /** By requester and conversation: when they last spoke to the assistant, in epoch milliseconds. */
  chatted: number;
  /** By a chat message that may come again, and then by operation: its result, as JSON. */
  receipts: Record<string, Sealed>;
  /** By job, in a fleet: the files that it saved last, by their endings. */
  document: Record<string, string>;
  /** By requester and conversation: what their editor shows, as JSON. */
  editor: Sealed;
}

/** This person in this conversation. */
export function noteKey(caller: Caller): string {
  return JSON.stringify([peerName(caller), conversationOf(caller)]);
}

/** A message or an ask in this conversation. */
export function cardKey(conversation: string, id: string): string {
  return JSON.stringify([conversation, id]);
}

/** Small things that Deputy remembers about conversations, so that the plugin need hold no state. */
export class Notes {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async get<Kind extends keyof NoteKinds>(kind: Kind, name: string): Promise<NoteKinds[Kind] | undefined> {
    const key = `${kind}:${name}`;
    const row = await this.#db.sql.selectFrom('notes').select('value').where('key', '=', key).executeTakeFirst();
    return row && (JSON.parse(row.value) as NoteKinds[Kind]);
  }

  async all<Kind extends keyof NoteKinds>(kind: Kind): Promise<NoteKinds[Kind][]> {
    const rows = this.#db.sql.selectFrom('notes').select('value').where('key', 'like', `${kind}:%`).orderBy('key');
    return (await rows.execute()).map((row) => JSON.parse(row.value) as NoteKinds[Kind]);
  }

  async set<Kind extends keyof NoteKinds>(kind: Kind, name: string, note: NoteKinds[Kind]): Promise<void> {
    const value = JSON.stringify(note);
    await this.#db.sql
      .insertInto('notes')
      .values({ key: `${kind}:${name}`, value })
      .onConflict((row) => row.column('key').doUpdateSet({ value }))
      .execute();
  }

  async remove(kind: keyof NoteKinds, name: string): Promise<void> {
    await this.#db.sql.deleteFrom('notes').where('key', '=', `${kind}:${name}`).execute();
  }
}
