import type { Database } from './database.ts';
import type { KeyedValues } from './keyed-values.ts';

export class KeyedTable<Name extends keyof KeyedValues> {
  readonly #db: Database;
  readonly #table: keyof KeyedValues;

  constructor(db: Database, table: Name) {
    this.#db = db;
    this.#table = table;
  }

  async get(key: string): Promise<KeyedValues[Name] | undefined> {
    const row = await this.#db.sql.selectFrom(this.#table).select('value').where('key', '=', key).executeTakeFirst();
    return row && JSON.parse(row.value);
  }

  async all(): Promise<KeyedValues[Name][]> {
    const rows = await this.#db.sql.selectFrom(this.#table).select('value').orderBy('key').execute();
    return rows.map((row) => JSON.parse(row.value));
  }

  async set(key: string, value: KeyedValues[Name]): Promise<void> {
    const row = { value: JSON.stringify(value), at: new Date().toISOString() };
    await this.#db.sql
      .insertInto(this.#table)
      .values({ key, ...row })
      .onConflict((conflict) => conflict.column('key').doUpdateSet(row))
      .execute();
  }

  async remove(key: string): Promise<void> {
    await this.#db.sql.deleteFrom(this.#table).where('key', '=', key).execute();
  }

  async removeOlderThan(days: number): Promise<void> {
    const cutoff = new Date(Date.now() - days * 86_400_000).toISOString();
    await this.#db.sql.deleteFrom(this.#table).where('at', '<', cutoff).execute();
  }
}
