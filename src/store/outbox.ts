import { isNotice, type LoggedEvent } from '../core/events.ts';
import type { ChatAddress } from '../core/job.ts';
import { GENESIS } from '../evidence/chain.ts';
import type { Cursors } from './cursors.ts';
import type { Database } from './database.ts';
import type { EventLog } from './event-log.ts';

/** Chat delivery's name among the readers of the log. */
const READER = 'chat';
const PAGE = 500;

/** The notices that chats have yet to get. Each stream has its own cursor, so a chat that is down holds up no other. */
export class Outbox {
  readonly #db: Database;
  readonly #log: EventLog;
  readonly #cursors: Cursors;
  readonly #machine: string;

  constructor(db: Database, log: EventLog, cursors: Cursors, machine: string) {
    this.#db = db;
    this.#log = log;
    this.#cursors = cursors;
    this.#machine = machine;
  }

  /** Sends the stream's notices to this chat, through this machine's gateway. */
  async address(stream: string, to: ChatAddress): Promise<void> {
    const address = { chat: JSON.stringify(to), courier: this.#machine };
    await this.#db.sql
      .insertInto('streams')
      .values({ id: stream, length: 0, head: GENESIS, ...address, noticed: 0 })
      .onConflict((row) => row.column('id').doUpdateSet(address))
      .execute();
  }

  /** The oldest undelivered notice of each stream that has one. */
  async due(except: string[]): Promise<(LoggedEvent & { chat: ChatAddress })[]> {
    const behind = this.#cursors.positions(READER).whereRef('position', '<', 'noticed');
    const streams = await behind.where('courier', '=', this.#machine).execute();
    const due = [];
    for (const { id, chat, position, noticed } of streams.filter((stream) => !except.includes(stream.id))) {
      const notice = await this.#firstNotice(id, position, noticed);
      if (notice && chat) due.push({ ...notice, chat: JSON.parse(chat) as ChatAddress });
    }
    return due;
  }

  async markDelivered(stream: string, seq: number): Promise<void> {
    await this.#db.atomically(async () => {
      await this.#cursors.move(READER, stream, seq + 1);
      this.#db.changed('notices');
    });
  }

  async #firstNotice(stream: string, from: number, end: number): Promise<LoggedEvent | undefined> {
    for (let seq = from; seq < end; seq += PAGE) {
      const notice = (await this.#log.read(stream, seq, PAGE)).find(({ event }) => isNotice(event));
      if (notice) return notice;
    }
    return undefined;
  }
}
