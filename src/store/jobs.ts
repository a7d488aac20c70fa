import type { AgentSession, LiveTerminal } from '../core/agent.ts';
import type { ProjectSettings } from '../core/config.ts';
import { DeputyError } from '../core/errors.ts';
import { ACTIVE_STATUSES, type ChatAddress, isHostStream, type JobStatus, type JobView } from '../core/job.ts';
import type { PanelResult, Subject } from '../core/panel.ts';
import type { Database } from './database.ts';
import type { Sealed } from './vault.ts';

type Derived = 'filesChanged' | 'commits' | 'durationMs' | 'costUsd' | 'knownCostUsd' | 'activity' | 'queue';

/** Another method that is to run on a finished job's work. `name` is what its steps are named after. */
export interface Errand {
  name: string;
  method: string;
  request: Sealed;
  options: Record<string, unknown>;
}

/** A job as stored. `status` is never `waiting` here: that follows from its open asks. */
export interface JobRecord extends Omit<JobView, Derived> {
  uuid: string;
  conversation: string;
  chat?: ChatAddress;
  /** The task and its context exactly as given. `task` is the redacted copy for people. */
  request: Sealed;
  /** A text that the method's steps need, such as the plan that they build. */
  enclosure?: Sealed;
  /** Counts the job's runs. Raising it retires the present one, which may then write nothing more. */
  run: number;
  /** The engine's id for the present run, once it has one. */
  engineRun: string | null;
  /** The machine that has its clone and its agent's session, and alone may write for its run. Null if none has. */
  machine: string | null;
  /** The engine's latest lease on it, in a fleet. */
  lease: { run: number; number: number } | null;
  /** A runner of the fleet that is merging it, or the like, and until when that is believed. */
  busy: { machine: string; until: number } | null;
  /** For a project that is a git URL: its settings where the job was taken in, which other runners may lack. */
  projectSettings?: ProjectSettings;
  /** A stop has begun: whoever finds this after a crash finishes it. */
  stopping: boolean;
  /** The method ran to its end, so later runs only take follow-ups. */
  methodDone: boolean;
  /** Agent turns by step name. They outlive a run, so that resuming pays for no finished turn again. */
  turns: Record<string, { state: 'begun' } | { state: 'finished'; text: string }>;
  sessions: Record<string, AgentSession>;
  /** The turn that has worked in the clone since the work was last brought to the job's branch. */
  unsaved: string | null;
  /** What the agent no longer has, and must be told of at its next turn. */
  lost: 'session' | 'workspace' | null;
  /** What each session has cost, by its name. */
  costs: Record<string, number>;
  /** One of its agents reports no cost, so `costs` is only a part. */
  unpriced?: boolean;
  /** Follow-ups that the agent has not heard yet, oldest first. */
  inbox: Sealed[];
  /** The kinds of action that a person allowed for the rest of the job. */
  grants: string[];
  /** Hosts named by actions that were allowed. */
  hosts: string[];
  checkpoints: number;
  /** Whether the checks fail at the starting point; null until a failure made us look. */
  baseFailed: boolean | null;
  /** A person chose to go on past the day's budget. */
  pastDayBudget: boolean;
  /** The agent's working time in the present run, against the time limit. */
  workedMs: number;
  /** The length of earlier runs, and when the present one began. */
  earlierMs: number;
  startedAt: string | null;
  endedAt: string | null;
  /** The merge that Undo would revert. It outlives `landing` when a follow-up reopens the job. */
  lastMerge: string | null;
  hasClone: boolean;
  /** The method's options. */
  options?: Record<string, unknown>;
  subject?: Subject;
  /** What steps have settled for good, by their names. */
  memos?: Record<string, unknown>;
  /** The files that were saved last. */
  documents?: string[];
  /** What the present run's panel came to. */
  panel?: PanelResult;
  errand?: Errand;
  /** Only a lasting job has one. */
  queue?: Queue;
  /** A person is to work in the session before anything else happens. */
  takeover?: 'then-check' | 'then-go-on';
  terminal?: LiveTerminal;
}

export const ORDER_KEYS = [
  'task',
  'request',
  'method',
  'brief',
  'enclosure',
  'agent',
  'requester',
  'conversation',
  'chat',
  'language',
  'budgetUsd',
  'sandboxed',
] as const;

/** A request that waits its turn in a lasting job. */
export type Order = Pick<JobRecord, (typeof ORDER_KEYS)[number]>;

export interface Queue {
  /** The number of the present order, from 1. */
  current: number;
  waiting: Order[];
  /** Who sent the orders before it, oldest first: the events before `until` are theirs to hear. */
  earlier: (Pick<Order, 'chat' | 'conversation'> & { until: number })[];
}

export interface JobFilter {
  statuses?: readonly JobStatus[];
  requester?: string;
  conversation?: string;
  limit?: number;
  /** Leaves out this many of the newest. It needs `limit`. */
  skip?: number;
}

export class Jobs {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  create(draft: Omit<JobRecord, 'id'>): Promise<JobRecord> {
    return this.#db.atomically(async () => {
      const newest = await this.#db.sql.selectFrom('jobs').select('id').orderBy('id', 'desc').limit(1).execute();
      const id = (newest[0]?.id ?? 0) + 1;
      const job = { id: String(id), ...draft };
      const { uuid, status, requester, conversation } = job;
      await this.#db.sql
        .insertInto('jobs')
        .values({ id, uuid, status, requester, conversation, record: JSON.stringify(job) })
        .execute();
      return job;
    });
  }

  /** By its number, with or without "#", or by its uuid or branch. */
  async get(name: string): Promise<JobRecord> {
    const key = name.trim().replace(/^#|^claw\/delegation\//, '');
    const query = this.#db.sql.selectFrom('jobs').select('record');
    const row = await (/^\d{1,9}$/.test(key)
      ? query.where('id', '=', Number(key))
      : query.where('uuid', '=', key)
    ).executeTakeFirst();
    if (!row) throw noSuchJob(name);
    return JSON.parse(row.record) as JobRecord;
  }

  async ofStream(stream: string): Promise<JobRecord | undefined> {
    return isHostStream(stream) ? undefined : this.get(stream);
  }

  /** Newest first. */
  async list({ statuses, requester, conversation, limit, skip }: JobFilter): Promise<JobRecord[]> {
    let query = this.#db.sql.selectFrom('jobs').select('record').orderBy('id', 'desc');
    if (statuses) query = query.where('status', 'in', statuses);
    if (requester) query = query.where('requester', '=', requester);
    if (conversation) query = query.where('conversation', '=', conversation);
    if (limit) query = query.limit(limit).offset(skip ?? 0);
    return (await query.execute()).map((row) => JSON.parse(row.record) as JobRecord);
  }

  async count(status: JobStatus): Promise<number> {
    const rows = this.#db.sql.selectFrom('jobs').where('status', '=', status);
    return (await rows.select(({ fn }) => fn.countAll<number>().as('count')).executeTakeFirstOrThrow()).count;
  }

  /** Active jobs whose present run no engine has yet. Newest first. */
  async withoutRun(): Promise<JobRecord[]> {
    const rows = this.#db.sql.selectFrom('jobs').select('record').where('status', 'in', ACTIVE_STATUSES);
    const found = await rows.where('engineRun', 'is', null).orderBy('id', 'desc').execute();
    return found.map((row) => JSON.parse(row.record) as JobRecord);
  }

  /** Applies the change to the job as it is stored now. `change` may throw to leave it alone. */
  update(id: string, change: (job: JobRecord) => Partial<JobRecord>): Promise<JobRecord> {
    return this.#db.atomically(async () => {
      const before = await this.get(id);
      const job = { ...before, ...change(before) };
      // A lasting job passes to whoever sent its present order.
      const { status, engineRun, requester, conversation } = job;
      await this.#db.sql
        .updateTable('jobs')
        .set({ status, engineRun, requester, conversation, record: JSON.stringify(job) })
        .where('id', '=', Number(job.id))
        .execute();
      this.#db.changed(job.id);
      if ((['run', 'engineRun', 'machine'] as const).some((key) => job[key] !== before[key])) this.#db.changed('runs');
      return job;
    });
  }
}

export function noSuchJob(name: string): DeputyError {
  return new DeputyError('not-found', `There is no job ${JSON.stringify(name)}. \`deputy jobs\` lists yours.`);
}
