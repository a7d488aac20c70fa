import type { Database } from './database.ts';

/** What a person has allowed beyond one call. A scope names what a grant holds for, such as one task of a job. */
export class Grants {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async of(scope: string): Promise<string[]> {
    const rows = await this.#db.sql.selectFrom('grants').select('kind').where('scope', '=', scope).execute();
    return rows.map(({ kind }) => kind);
  }

  async add(scope: string, kinds: string[], by: string): Promise<void> {
    if (kinds.length === 0) return;
    const at = new Date().toISOString();
    await this.#db.atomically(() =>
      this.#db.sql
        .insertInto('grants')
        .values(kinds.map((kind) => ({ scope, kind, by, at })))
        .onConflict((conflict) => conflict.doNothing())
        .execute(),
    );
  }
}
