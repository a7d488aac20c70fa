import type { Database } from './database.ts';

/** A job's files that are no part of its branch, kept where every runner can read them. */
export class Artifacts {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async save(job: string, name: string, bytes: Buffer): Promise<void> {
    const content = bytes.toString('base64');
    await this.#db.sql
      .insertInto('artifacts')
      .values({ job: Number(job), name, content })
      .onConflict((conflict) => conflict.columns(['job', 'name']).doUpdateSet({ content }))
      .execute();
  }

  async read(job: string, name: string): Promise<Buffer | undefined> {
    const artifacts = this.#db.sql.selectFrom('artifacts').select('content');
    const row = await artifacts.where('job', '=', Number(job)).where('name', '=', name).executeTakeFirst();
    return row && Buffer.from(row.content, 'base64');
  }
}
