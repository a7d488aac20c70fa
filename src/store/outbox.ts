import { isNotice, type LoggedEvent } from '../core/events.ts';
import type { ChatAddress } from '../core/job.ts';
import { GENESIS } from '../evidence/chain.ts';
import type { Database } from './database.ts';
import type { EventLog } from './event-log.ts';

const PAGE = 500;

/** Chat delivery's cursors in the log: one a stream, so that a chat that is down holds up no other. */
export class Outbox {
  readonly #db: Database;
  readonly #log: EventLog;
  readonly #machine: string;

  constructor(db: Database, log: EventLog, machine: string) {
    this.#db = db;
    this.#log = log;
    this.#machine = machine;
  }

  /** Sends the stream's notices to this chat, through this machine's gateway. */
  async address(stream: string, to: ChatAddress): Promise<void> {
    const address = { chat: JSON.stringify(to), courier: this.#machine };
    await this.#db.sql
      .insertInto('streams')
      .values({ id: stream, length: 0, head: GENESIS, ...address, delivered: 0, noticed: 0 })
      .onConflict((row) => row.column('id').doUpdateSet(address))
      .execute();
  }

  /** The oldest undelivered notice of each stream that has one. */
  async due(except: string[]): Promise<(LoggedEvent & { chat: ChatAddress })[]> {
    const streams = await this.#db.sql
      .selectFrom('streams')
      .selectAll()
      .whereRef('delivered', '<', 'noticed')
      .where('courier', '=', this.#machine)
      .execute();
    const due = [];
    for (const { id, chat, delivered, noticed } of streams.filter((stream) => !except.includes(stream.id))) {
      const notice = await this.#firstNotice(id, delivered, noticed);
      if (notice && chat) due.push({ ...notice, chat: JSON.parse(chat) as ChatAddress });
    }
    return due;
  }

  async markDelivered(stream: string, seq: number): Promise<void> {
    await this.#db.atomically(async () => {
      await this.#db.sql
        .updateTable('streams')
        .set({ delivered: seq + 1 })
        .where('id', '=', stream)
        .where('delivered', '<=', seq)
        .execute();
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
