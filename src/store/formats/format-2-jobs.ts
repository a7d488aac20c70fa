import type { Kysely } from 'kysely';
import type { OldJob } from './format-1-job.ts';
import { requestsOf } from './format-2-requests.ts';

/** A migration reads and writes the tables as they were at its time, which today's types do not describe. */
export type AnyTables = Kysely<Record<string, Record<string, unknown>>>;

/** Spreads each record of format 1 over the tables of jobs, requests, steps, grants and artifacts. */
export async function moveJobs(db: AnyTables): Promise<void> {
  for (const { id } of await db.selectFrom('jobs').select('id').execute()) {
    const { record } = await db.selectFrom('jobs').select('record').where('id', '=', id).executeTakeFirstOrThrow();
    await moveJob(db, JSON.parse(String(record)));
  }
}

async function moveJob(db: AnyTables, old: OldJob): Promise<void> {
  const job = Number(old.id);
  const task = old.queue?.current ?? 1;
  const { requests, current, steps } = requestsOf(old, await earlierTasks(db, old));
  const run = runOf(old);
  const record = JSON.stringify({ ...jobOf(old), task, current, run });
  const takesTasksFor = old.queue && old.landing?.state !== 'discarded' ? old.project.path : null;
  await db
    .updateTable('jobs')
    .set({ state: run.state, run: run.number, task, machine: old.machine, heldMicroUsd: 0, takesTasksFor, record })
    .where('id', '=', job)
    .execute();

  const insert = (table: string, row: Record<string, unknown>): Promise<unknown> =>
    db.insertInto(table).values(row).execute();
  for (const request of requests) {
    await insert('requests', { job, number: request.number, task: request.task, record: JSON.stringify(request) });
  }
  for (const [name, value] of Object.entries(steps.results)) {
    await insert('steps', { job, request: steps.request, name, result: JSON.stringify(value ?? null) });
  }
  for (const kind of new Set([...old.grants, ...old.hosts.map((host) => `connect:${host}`)])) {
    await insert('grants', { scope: `job:${job}/${task}`, kind, by: old.requester, at: old.createdAt });
  }
  const note = await db.selectFrom('notes').select('value').where('key', '=', `document:${job}`).executeTakeFirst();
  for (const [ending, text] of Object.entries<string>(JSON.parse(String(note?.value ?? '{}')))) {
    const name = old.documents?.find((path) => path.endsWith(`.${ending}`))?.replace(/.*\//, '');
    if (name) await insert('artifacts', { job, name, content: Buffer.from(text).toString('base64') });
  }
}

function jobOf(old: OldJob): Record<string, unknown> {
  const { id, uuid, project, projectSettings, createdAt, machine, landing, pullRequest, documents } = old;
  const { work, checks, hasClone, checkpoints, budgetUsd, pastDayBudget, unpriced, startedAt, endedAt } = old;
  const costs = Object.values(old.costs);
  const lastRunMs = startedAt && endedAt ? Math.max(0, Date.parse(endedAt) - Date.parse(startedAt)) : 0;
  const start = landing?.state === 'undone' ? { ...old.start, undone: landing.commit } : old.start;
  return {
    ...{ id, uuid, project, projectSettings, createdAt, machine, landing, pullRequest, documents },
    takesTasks: old.queue !== undefined,
    agent: { name: old.agent, session: old.sessions.main, lost: old.lost ?? undefined },
    usage: {
      ...{ budgetUsd, pastDayBudget, unpriced },
      spentUsd: costs.length > 0 ? costs.reduce((sum, usd) => sum + usd) : null,
      earlierMs: Math.max(0, old.earlierMs) + lastRunMs,
      since: endedAt ? null : startedAt,
    },
    workspace: { start, work, checks, hasClone, checkpoints, unsaved: old.unsaved !== null },
    lastMerge: old.lastMerge ? { commit: old.lastMerge, start } : null,
    busy: null,
    gsdPhaseReached: old.gsdPhaseReached,
  };
}

/** A run that was at work keeps its number, so that a fleet's engine can still deal it to another machine. */
function runOf(old: OldJob): { number: number; state: string } & Record<string, unknown> {
  const number = old.run + 1;
  if (old.status !== 'queued' && old.status !== 'running') return { number, state: 'ended' };
  if (old.stopping) return { number, state: 'stopping' };
  if (old.parkedUntil) {
    return { number, state: 'waiting', cause: 'limit', until: old.parkedUntil, standIns: old.standIns ?? [] };
  }
  return old.status === 'queued' ? { number, state: 'queued' } : { number: old.run, state: 'running', heldUsd: 0 };
}

/** Format 1 knew an earlier task by the event that began the next one. */
async function earlierTasks(db: AnyTables, { id, queue }: OldJob): Promise<number[]> {
  if (!queue) return [];
  const events = db.selectFrom('events').select(['seq', 'content']).where('stream', '=', id);
  const begun = await events.where('type', '=', 'job.order').orderBy('seq').execute();
  return queue.earlier.map(({ until }) => {
    const own = begun.findLast(({ seq }) => Number(seq) < until);
    return own ? JSON.parse(String(own.content)).number : 1;
  });
}
