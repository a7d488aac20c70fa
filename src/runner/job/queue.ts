import type { DeputyEvent } from '../../core/events.ts';
import type { Outcome } from '../../core/job.ts';
import { currentOf, durationOf, isEnded, openRequests, waitingTasks } from './parts.ts';
import type { Job, NewRequest, NewTask, Request, RunState } from './state.ts';
import { plainView } from './view.ts';

/** A transition under way. Its rules change `job`, which is their own copy, and add to `events`. */
export interface Change {
  job: Job;
  /** Epoch milliseconds. */
  now: number;
  events: DeputyEvent[];
}

export function addRequest(job: Job, request: NewRequest, task = job.task): Request {
  const number = (job.requests.at(-1)?.number ?? 0) + 1;
  const added: Request = { ...request, number, task, steps: number, state: 'open' };
  job.requests.push(added);
  return added;
}

export function freshStart({ agent, budgetUsd, unpriced }: NewTask): Pick<Job, 'agent' | 'usage'> {
  return { agent: { name: agent }, usage: { budgetUsd, unpriced, spentUsd: null, earlierMs: 0, since: null } };
}

/** The present run is over, and can change nothing more. */
export function nextRun(job: Job, state: RunState): void {
  job.run = { number: job.run.number + 1, ...state };
}

/**
 * Turns the job to its next request, in a new run. With `stayRunning`, the present run takes it if it can begin now.
 * There must be an open request: that is what keeps a job from being active with nothing to do.
 */
export function takeNext(change: Change, { stayRunning = false } = {}): void {
  const { job, now } = change;
  if (isEnded(job)) leaveLanding(job);
  if (openRequests(job).length === 0) beginNextTask(change);
  const [next] = openRequests(job);
  if (!next) throw new Error(`#${job.id} has nothing left to do.`);
  job.current = next.number;

  const { time, jobs = [] } = next.waitsFor ?? {};
  if (jobs.length > 0) nextRun(job, { state: 'waiting', cause: 'jobs', until: null });
  else if (time && Date.parse(time) > now) nextRun(job, { state: 'waiting', cause: 'time', until: time });
  else if (stayRunning) next.waitsFor = undefined;
  else nextRun(job, { state: 'queued' });
}

export function closeRequest({ job, now }: Change, request: Request, outcome: Outcome): void {
  const { work, checks } = job.workspace;
  request.state = 'ended';
  request.result = {
    outcome: { ...outcome, report: request.report },
    commit: work?.head ?? null,
    checks,
    at: new Date(now).toISOString(),
  };
}

/** The current request must have its result. */
export function endJob({ job, now, events }: Change): void {
  job.usage.earlierMs = durationOf(job, now);
  job.usage.since = null;
  nextRun(job, { state: 'ended' });
  events.push({ type: 'job.ended', job: plainView(job, now) });
}

/** Ends the job early. What is left of its request stays in the queue, as a new one that builds on the same steps. */
export function cutShort(change: Change, outcome: Outcome): void {
  const request = currentOf(change.job);
  if (request.kind !== 'takeover' && request.kind !== 'check') {
    const rest = addRequest(change.job, request);
    Object.assign(rest, { steps: request.steps, workedMs: 0, progress: undefined });
  }
  closeRequest(change, request, outcome);
  endJob(change);
}

/** The agent starts a new session at its next turn, and is told where things stand. */
export function loseSession(job: Job): void {
  const hasWorked = job.requests.some(({ turn, report }) => turn !== undefined || report !== undefined);
  job.agent = { name: job.agent.name, lost: hasWorked ? 'session' : undefined };
}

/** What the last turn did is gone with the clone, unless it was saved. That turn is then no longer finished. */
export function loseClone(job: Job): void {
  job.workspace.hasClone = false;
  if (!job.workspace.unsaved) return;
  job.workspace.unsaved = false;
  job.agent.lost ??= 'workspace';
  for (const { turn } of openRequests(job)) if (turn) turn.finished = false;
}

function beginNextTask({ job, events }: Change): void {
  const [next] = waitingTasks(job);
  if (!next) return;
  Object.assign(job, { task: next.task }, freshStart(next));
  events.push({ type: 'job.order', number: next.task, task: next.text, by: next.from.name });
}

/** What was merged is behind us, so the next result is only what is new. What was undone is part of it again. */
function leaveLanding(job: Job): void {
  const { workspace } = job;
  if (job.landing?.state === 'merged' && workspace.start && workspace.work) {
    workspace.start = { ...workspace.start, commit: workspace.work.head, undone: undefined };
    workspace.work = null;
    job.description = undefined;
    workspace.builtOn = undefined;
  }
  job.landing = null;
}
