import type { Database } from './database.ts';

/** How far each of the log's readers, such as a webhook, has got in each stream. */
export class Cursors {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** The streams that have events which this reader has not passed. */
  behind(reader: string): Promise<{ stream: string; position: number; length: number }[]> {
    const streams = this.#db.sql
      .selectFrom('streams')
      .leftJoin('cursors', (join) => join.onRef('cursors.stream', '=', 'streams.id').on('cursors.reader', '=', reader))
      .select(({ fn, lit }) => [
        'streams.id as stream',
        'streams.length',
        fn.coalesce('position', lit(0)).as('position'),
      ]);
    return this.#db.sql.selectFrom(streams.as('read')).selectAll().whereRef('position', '<', 'length').execute();
  }

  async move(reader: string, stream: string, position: number): Promise<void> {
    await this.#db.sql
      .insertInto('cursors')
      .values({ reader, stream, position })
      .onConflict((row) => row.columns(['reader', 'stream']).doUpdateSet({ position }))
      .execute();
  }
}
