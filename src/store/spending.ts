import type { Database } from './database.ts';

/** What agents reported for each of this machine's local days. */
export class Spending {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async add(usd: number): Promise<void> {
    const microUsd = Math.round(usd * 1e6);
    await this.#db.sql
      .insertInto('spending')
      .values({ day: localDay(), microUsd })
      .onConflict((row) =>
        row.column('day').doUpdateSet((old) => ({ microUsd: old('spending.microUsd', '+', microUsd) })),
      )
      .execute();
  }

  async today(): Promise<number> {
    const row = await this.#db.sql.selectFrom('spending').selectAll().where('day', '=', localDay()).executeTakeFirst();
    return (row?.microUsd ?? 0) / 1e6;
  }
}

function localDay(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
