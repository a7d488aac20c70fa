import { localDate } from '../core/calendar.ts';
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
      .values({ day: localDate(Date.now()), microUsd })
      .onConflict((row) =>
        row.column('day').doUpdateSet((old) => ({ microUsd: old('spending.microUsd', '+', microUsd) })),
      )
      .execute();
  }

  today(): Promise<number> {
    return this.on(new Date());
  }

  async on(day: Date): Promise<number> {
    const row = await this.#db.sql
      .selectFrom('spending')
      .selectAll()
      .where('day', '=', localDate(day.getTime()))
      .executeTakeFirst();
    return (row?.microUsd ?? 0) / 1e6;
  }
}
