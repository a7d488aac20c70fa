import type { SelectQueryBuilder } from 'kysely';
import type { Database } from './database.ts';
import type { Tables } from './schema.ts';

type Position = Tables['streams'] & { position: number };

/** How far each of the log's readers, such as chat or a webhook, has got in each stream. */
export class Cursors {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** A query for every stream, with this reader's position in it. */
  positions(reader: string): SelectQueryBuilder<{ read: Position }, 'read', Position> {
    const streams = this.#db.sql
      .selectFrom('streams')
      .leftJoin('cursors', (join) => join.onRef('cursors.stream', '=', 'streams.id').on('cursors.reader', '=', reader))
      .selectAll('streams')
      .select(({ fn, lit }) => fn.coalesce('position', lit(0)).as('position'));
    return this.#db.sql.selectFrom(streams.as('read')).selectAll() as ReturnType<Cursors['positions']>;
  }

  /** The streams that have events which this reader has not passed. */
  behind(reader: string): Promise<Position[]> {
    return this.positions(reader).whereRef('position', '<', 'length').execute();
  }

  /** Claims the stream at this position, for a while. False if it has moved on, or another runner holds it. */
  async take(reader: string, stream: string, position: number, until: number): Promise<boolean> {
    const heldUntil = new Date(until).toISOString();
    const taken = await this.#db.sql
      .insertInto('cursors')
      .values({ reader, stream, position, heldUntil })
      .onConflict((row) =>
        row
          .columns(['reader', 'stream'])
          .doUpdateSet({ heldUntil })
          .where('cursors.position', '=', position)
          .where('cursors.heldUntil', '<=', new Date().toISOString()),
      )
      .returning('stream')
      .executeTakeFirst();
    return taken !== undefined;
  }

  /** Ends a claim, and never moves back. Nobody can take the stream before `notBefore`. */
  async move(reader: string, stream: string, position: number, notBefore = 0): Promise<void> {
    const state = { position, heldUntil: new Date(notBefore).toISOString() };
    await this.#db.sql
      .insertInto('cursors')
      .values({ reader, stream, ...state })
      .onConflict((row) =>
        row.columns(['reader', 'stream']).doUpdateSet(state).where('cursors.position', '<=', position),
      )
      .execute();
  }
}
