import type { PackedBranch } from '../core/work.ts';
import type { Database } from './database.ts';

/** The branches of jobs whose project is a git URL, so that any runner can take their work up. */
export class Branches {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async save(job: string, branch: PackedBranch): Promise<void> {
    await this.#db.atomically(() =>
      this.#db.sql
        .insertInto('branches')
        .values({ job, ...branch })
        .onConflict((row) => row.column('job').doUpdateSet(branch))
        .execute(),
    );
  }

  get(job: string): Promise<PackedBranch | undefined> {
    const branches = this.#db.sql.selectFrom('branches').select(['head', 'offered', 'bundle']);
    return branches.where('job', '=', job).executeTakeFirst();
  }

  async remove(job: string): Promise<void> {
    await this.#db.sql.deleteFrom('branches').where('job', '=', job).execute();
  }
}
