import type { SelectQueryBuilder } from 'kysely';
import type { Tier } from '../core/action.ts';
import { type DeputyEvent, isNotice, type Judgement, type LoggedEvent } from '../core/events.ts';
import { entryOf, GENESIS, linkFor, portable } from '../evidence/chain.ts';
import type { Redactor } from '../evidence/redact.ts';
import type { Database } from './database.ts';
import type { Tables } from './schema.ts';

export type LoggedJudgement = Judgement & { stream: string; at: string };

export interface JudgementFilter {
  tier?: Tier;
  /** ISO times: from `since`, up to but not including `before`. */
  since?: string;
  before?: string;
  streams?: string[];
  limit: number;
}

/** The append-only log. Each stream is its own hash chain, linked as a GuardSpine bundle is. */
export class EventLog {
  readonly #db: Database;
  readonly #redact: Redactor;

  constructor(db: Database, redact: Redactor) {
    this.#db = db;
    this.#redact = redact;
  }

  /** Redacts, hashes and stores the event. `happened` is given only for one that was kept while the runner was down. */
  async append(stream: string, raw: DeputyEvent, happened = new Date().toISOString()): Promise<void> {
    const event = portable(await this.#redact(raw));
    await this.#db.atomically(async () => {
      // Writing the stream's row first makes appends to one stream take turns.
      const {
        length,
        head,
        at: latest,
      } = await this.#db.sql
        .insertInto('streams')
        .values({ id: stream, length: 1, head: GENESIS, chat: null, noticed: 0 })
        .onConflict((row) => row.column('id').doUpdateSet((old) => ({ length: old('streams.length', '+', 1) })))
        .returning(['length', 'head', 'at'])
        .executeTakeFirstOrThrow();
      const seq = length - 1;
      // Clocks are set back and writers overtake each other, but time in a chain must not run backwards.
      const at = latest && latest > happened ? latest : happened;
      const hash = chainHash({ stream, seq, at, event }, head);
      const tier = event.type === 'action.judged' ? event.tier : null;
      await this.#db.sql
        .insertInto('events')
        .values({ stream, seq, at, type: event.type, tier, content: JSON.stringify(event), hash })
        .execute();
      await this.#db.sql
        .updateTable('streams')
        .set({ head: hash, at, ...(isNotice(event) && { noticed: length }) })
        .where('id', '=', stream)
        .execute();
      this.#db.changed(stream);
      if (isNotice(event)) this.#db.changed('notices');
    });
  }

  async read(stream: string, from: number, limit: number): Promise<LoggedEvent[]> {
    const rows = await this.#of(stream).where('seq', '>=', from).orderBy('seq').limit(limit).execute();
    return rows.map(logged);
  }

  /** The newest events of these types, newest first. */
  async latest(stream: string, types: readonly DeputyEvent['type'][], limit = 1): Promise<LoggedEvent[]> {
    const rows = await this.#of(stream).where('type', 'in', types).orderBy('seq', 'desc').limit(limit).execute();
    return rows.map(logged);
  }

  /** The last event of this type up to that position. */
  async lastUpTo(stream: string, type: DeputyEvent['type'], seq: number): Promise<DeputyEvent | undefined> {
    const earlier = this.#of(stream).where('type', '=', type).where('seq', '<=', seq);
    const row = await earlier.orderBy('seq', 'desc').limit(1).executeTakeFirst();
    return row && logged(row).event;
  }

  async hashAt(stream: string, seq: number): Promise<string | undefined> {
    return (await this.#of(stream).where('seq', '=', seq).executeTakeFirst())?.hash;
  }

  /** Every stream that has events, the one with the newest first. */
  streams(): Promise<{ name: string; entries: number; at: string }[]> {
    return this.#db.sql
      .selectFrom('streams')
      .select(['id as name', 'length as entries', 'at'])
      .where('length', '>', 0)
      .orderBy('at', 'desc')
      .$narrowType<{ at: string }>()
      .execute();
  }

  /** The gate's newest decisions across streams, oldest first. */
  async judgements({ tier, since, before, streams, limit }: JudgementFilter): Promise<LoggedJudgement[]> {
    let query = this.#db.sql.selectFrom('events').selectAll().where('type', '=', 'action.judged');
    if (tier) query = query.where('tier', '=', tier);
    if (since) query = query.where('at', '>=', since);
    if (before) query = query.where('at', '<', before);
    if (streams) query = query.where('stream', 'in', streams);
    const rows = await query.orderBy('at', 'desc').orderBy('seq', 'desc').limit(limit).execute();
    return rows.reverse().map(({ stream, at, content }) => {
      const { type: _, ...judgement } = JSON.parse(content) as Judgement & { type: string };
      return { at, stream, ...judgement };
    });
  }

  /** How many decisions the gate took from `since` up to `before`. */
  async countByTier(since: string, before: string): Promise<Partial<Record<Tier, number>>> {
    const rows = await this.#db.sql
      .selectFrom('events')
      .select(({ fn }) => ['tier', fn.countAll<number>().as('count')])
      .where('type', '=', 'action.judged')
      .where('at', '>=', since)
      .where('at', '<', before)
      .groupBy('tier')
      .execute();
    return Object.fromEntries(rows.map(({ tier, count }) => [tier, count]));
  }

  /** Recomputes the stream's chain. `brokenAt` is the first entry that was changed or is missing. */
  async verify(stream: string): Promise<{ length: number; head: string; brokenAt: number | null }> {
    const [tip, rows] = await this.#db.atomically(async () => [
      await this.#db.sql.selectFrom('streams').selectAll().where('id', '=', stream).executeTakeFirst(),
      await this.#of(stream).orderBy('seq').execute(),
    ]);
    const length = tip?.length ?? 0;
    let head: string = GENESIS;
    for (const [seq, row] of rows.entries()) {
      head = chainHash({ ...logged(row), seq }, head);
      if (head !== row.hash) return { length, head, brokenAt: seq };
    }
    return { length, head, brokenAt: head === (tip?.head ?? GENESIS) ? null : rows.length };
  }

  #of(stream: string): SelectQueryBuilder<Tables, 'events', Tables['events']> {
    return this.#db.sql.selectFrom('events').selectAll().where('stream', '=', stream);
  }
}

function logged({ stream, seq, at, content }: Tables['events']): LoggedEvent {
  return { stream, seq, at, event: JSON.parse(content) as DeputyEvent };
}

function chainHash(event: LoggedEvent, previousHash: string): string {
  return linkFor({ ...entryOf(event), previousHash }).chainHash;
}
