import { DeputyError } from '../../core/errors.ts';
import { isJobStream } from '../../core/job.ts';
import type { Database } from '../../store/database.ts';
import type { Tables } from '../../store/schema.ts';
import { taskOf } from './parts.ts';
import { isFollowed } from './proposal.ts';
import type { Job, Request, Run } from './state.ts';

export const ACTIVE: Run['state'][] = ['queued', 'running', 'waiting', 'stopping'];

export interface JobFilter {
  states?: Run['state'][];
  requester?: string;
  conversation?: string;
  /** The machine that has marked it as busy. */
  busyOn?: string;
  /** The path of the project whose tasks it takes. */
  takesTasksFor?: string;
  /** Its pull request is open. */
  followed?: 1;
  limit?: number;
  /** Leaves out this many of the newest. It needs `limit`. */
  skip?: number;
}

/** Where an active job's run stands, read without the job's record. */
type RunRow = Pick<Tables['jobs'], 'id' | 'run' | 'state' | 'machine' | 'heldMicroUsd'>;

/** Reads jobs. A job comes with the requests of its present task and of later ones. */
export class JobTable {
  protected readonly db: Database;

  constructor(db: Database) {
    this.db = db;
  }

  /** By its number, with or without "#", or by its uuid or branch. */
  async get(name: string): Promise<Job> {
    const key = name.trim().replace(/^#|^claw\/delegation\//, '');
    const [job] = await this.#read(/^\d{1,9}$/.test(key) ? { id: Number(key) } : { uuid: key }, {});
    if (!job) throw noSuchJob(name);
    return job;
  }

  async ofStream(stream: string): Promise<Job | undefined> {
    return isJobStream(stream) ? this.get(stream) : undefined;
  }

  /** Newest first. */
  list({ states, limit, skip, ...columns }: JobFilter): Promise<Job[]> {
    return this.#read(columns, { states, limit, skip });
  }

  /** Oldest first. */
  runs(states: Run['state'][]): Promise<RunRow[]> {
    const jobs = this.db.sql.selectFrom('jobs').select(['id', 'run', 'state', 'machine', 'heldMicroUsd']);
    return jobs.where('state', 'in', states).orderBy('id').execute();
  }

  /** The first request of a task, which may be long past. */
  async firstRequest(job: string, task: number): Promise<Request | undefined> {
    const requests = this.db.sql.selectFrom('requests').select('record').where('job', '=', Number(job));
    const row = await requests.where('task', '=', task).orderBy('number').limit(1).executeTakeFirst();
    return row && JSON.parse(row.record);
  }

  /** The earlier jobs whose work this one holds, and would need beside it. */
  async unmergedBeneath({ workspace }: Job): Promise<string[]> {
    const earlier = await Promise.all(Object.keys(workspace.builtOn ?? {}).map((id) => this.get(id)));
    const isMerged = ({ id, landing, workspace: { start } }: Job): boolean =>
      landing ? landing.state === 'merged' : start?.commit === workspace.builtOn?.[id];
    return earlier.filter((one) => !isMerged(one)).map(({ id }) => id);
  }

  protected async write(job: Job, before?: Job): Promise<void> {
    const { sql } = this.db;
    const row = rowOf(job);
    await sql
      .insertInto('jobs')
      .values(row)
      .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
      .execute();
    for (const [index, request] of job.requests.entries()) {
      const record = JSON.stringify(request);
      if (record === JSON.stringify(before?.requests[index])) continue;
      await sql
        .insertInto('requests')
        .values({ job: row.id, number: request.number, task: request.task, record })
        .onConflict((conflict) => conflict.columns(['job', 'number']).doUpdateSet({ record }))
        .execute();
    }
  }

  /** One query, so that a job and its requests are of the same moment. */
  async #read(columns: Partial<Tables['jobs']>, { states, limit, skip = 0 }: JobFilter): Promise<Job[]> {
    let jobs = this.db.sql.selectFrom('jobs').select(['id', 'task', 'record']).orderBy('id', 'desc');
    jobs = jobs.where(({ and }) => and(columns));
    if (states) jobs = jobs.where('state', 'in', states);
    if (limit) jobs = jobs.limit(limit).offset(skip);
    const rows = await this.db.sql
      .selectFrom(jobs.as('found'))
      .innerJoin('requests', (join) => join.onRef('job', '=', 'id').onRef('requests.task', '>=', 'found.task'))
      .select(['id', 'found.record as job', 'requests.record as request'])
      .orderBy('id', 'desc')
      .orderBy('number')
      .execute();
    return [...Map.groupBy(rows, ({ id }) => id).values()].map((ofJob) => ({
      ...JSON.parse(ofJob[0]?.job ?? ''),
      requests: ofJob.map(({ request }) => JSON.parse(request)),
    }));
  }
}

function rowOf(job: Job): Tables['jobs'] {
  const { requests: _, ...record } = job;
  const { run } = job;
  const { from } = taskOf(job);
  return {
    id: Number(job.id),
    uuid: job.uuid,
    state: run.state,
    run: run.number,
    task: job.task,
    machine: job.machine,
    requester: from.name,
    conversation: from.conversation,
    heldMicroUsd: run.state === 'running' ? Math.ceil(run.heldUsd * 1e6) : 0,
    busyOn: job.busy?.machine ?? null,
    takesTasksFor: job.takesTasks && job.landing?.state !== 'discarded' ? job.project.path : null,
    followed: isFollowed(job) ? 1 : null,
    record: JSON.stringify(record),
  };
}

export function noSuchJob(name: string): DeputyError {
  return new DeputyError('not-found', `There is no job ${JSON.stringify(name)}. \`deputy jobs\` lists yours.`);
}
