import { DeputyError } from '../../core/errors.ts';
import type { DeputyEvent } from '../../core/events.ts';
import { isActive, type JobView } from '../../core/job.ts';
import { oneLine } from '../../core/text.ts';
import type { StartingPoint } from '../../core/work.ts';
import type { JobRecord } from '../../store/jobs.ts';
import type { Store } from '../../store/store.ts';

const ACTIVITY = ['agent.said', 'action.judged', 'check.started'] as const;

export function costOf(job: JobRecord): number | null {
  const costs = Object.values(job.costs);
  return costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : null;
}

export function durationOf({ earlierMs, startedAt, endedAt }: JobRecord): number {
  return earlierMs + (startedAt ? (endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt) : 0);
}

export async function viewOf(store: Store, job: JobRecord): Promise<JobView> {
  const active = isActive(job.status);
  const waiting = active && (job.parkedUntil !== null || (await store.asks.pending(job.id)).length > 0);
  const [latest] = active ? await store.events.latest(job.id, ACTIVITY) : [];
  return {
    id: job.id,
    task: job.task,
    status: waiting ? 'waiting' : job.status,
    branch: job.branch,
    filesChanged: job.work?.files.map((file) => file.path) ?? [],
    commits: job.work?.commits ?? [],
    gsdPhaseReached: job.gsdPhaseReached,
    queue: job.queue && { current: job.queue.current, waiting: job.queue.waiting.length },
    durationMs: durationOf(job),
    checks: job.checks,
    costUsd: job.unpriced ? null : costOf(job),
    knownCostUsd: job.unpriced ? (costOf(job) ?? 0) : undefined,
    budgetUsd: job.budgetUsd,
    project: job.project,
    method: job.method,
    doing: job.errand?.method,
    methodReason: job.methodReason,
    brief: job.brief,
    agent: job.agent,
    requester: job.requester,
    language: job.language,
    sandboxed: job.sandboxed,
    start: job.start,
    work: job.work,
    outcome: job.outcome,
    landing: job.landing,
    pullRequest: job.pullRequest,
    progress: job.progress,
    activity: latest ? { text: oneLine(activityText(latest.event), 160), at: latest.at } : null,
    parkedUntil: job.parkedUntil,
    standIns: job.parkedUntil ? job.standIns : undefined,
    createdAt: job.createdAt,
  };
}

function activityText(event: DeputyEvent): string {
  if (event.type === 'agent.said') return event.text;
  if (event.type === 'check.started') return event.command;
  return event.type === 'action.judged' ? event.action : '';
}

export function startOf(job: JobRecord): StartingPoint {
  if (job.start) return job.start;
  throw new DeputyError('conflict', `#${job.id} has no branch yet: it has not started, or it ended before it could.`);
}

export function headOf(job: JobRecord): string {
  return job.work?.head ?? startOf(job).commit;
}
