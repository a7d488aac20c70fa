import type { Database } from './database.ts';

/** The results of the finished steps of requests that are still open. Nothing else keeps a step's result. */
export class Steps {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async get(job: string, request: number, name: string): Promise<{ value: unknown } | undefined> {
    const steps = this.#db.sql.selectFrom('steps').select('result');
    const row = await steps.where(({ and }) => and({ job: Number(job), request, name })).executeTakeFirst();
    return row && { value: JSON.parse(row.result) };
  }

  async save(job: string, request: number, name: string, value: unknown): Promise<void> {
    await this.#db.atomically(() =>
      this.#db.sql
        .insertInto('steps')
        .values({ job: Number(job), request, name, result: JSON.stringify(value ?? null) })
        .onConflict((conflict) => conflict.doNothing())
        .execute(),
    );
  }

  /** Forgets the job's steps, but for those of these requests. */
  async keepOnly(job: string, requests: number[]): Promise<void> {
    const steps = this.#db.sql.deleteFrom('steps').where('job', '=', Number(job));
    await (requests.length > 0 ? steps.where('request', 'not in', requests) : steps).execute();
  }
}
