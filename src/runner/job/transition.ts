import type { DeputyEvent } from '../../core/events.ts';
import { landing } from './landing.ts';
import { order } from './order.ts';
import { outward } from './outward.ts';
import { pullRequest } from './pull-request.ts';
import { addRequest, type Change, freshStart, takeNext } from './queue.ts';
import { running } from './running.ts';
import type { Job, NewTask } from './state.ts';
import { steering } from './steering.ts';
import { plainView } from './view.ts';
import { workspace } from './workspace.ts';

const RULES = { ...steering, ...order, ...running, ...workspace, ...landing, ...pullRequest, ...outward };

type Rules = typeof RULES;

/** One for each rule, with what that rule takes. */
export type Command = { [Type in keyof Rules]: { type: Type } & Parameters<Rules[Type]>[1] }[keyof Rules];

export interface Transition {
  job: Job;
  events: DeputyEvent[];
}

/**
 * The only way in which a job changes. It is pure: it returns the next state with its events, or throws the refusal.
 * It keeps these true:
 * - A job that has not ended has an open current request, and one that has ended has a result.
 * - A result never changes, and a follow-up stays open until the agent has heard it.
 * - A run that is over changes nothing.
 */
export function transition(job: Job, command: Command, now: number): Transition {
  if ('run' in command && command.run !== job.run.number) return { job, events: [] };
  const change: Change = { job: structuredClone(job), now, events: [] };
  const rule = RULES[command.type] as (change: Change, command: Command) => void;
  rule(change, command);
  return change;
}

export type NewJob = Pick<
  Job,
  | 'uuid'
  | 'project'
  | 'projectSettings'
  | 'takesTasks'
  | 'machine'
  | 'origin'
  | 'proposal'
  | 'after'
  | 'attempts'
  | 'attemptOf'
  | 'schedule'
  | 'urgent'
> & {
  request: NewTask;
  pullRequest?: string;
  /** What the conversation said around the task, for the evidence. */
  context?: string;
};

export function firstState(id: string, { request, context, ...fixed }: NewJob, now: number): Transition {
  const job: Job = {
    id,
    ...fixed,
    createdAt: new Date(now).toISOString(),
    task: 1,
    requests: [],
    current: 1,
    run: { number: 0, state: 'ended' },
    ...freshStart(request),
    workspace: { start: null, work: null, checks: null, hasClone: false, unsaved: false, checkpoints: 0 },
    landing: null,
    pullRequest: fixed.pullRequest ?? null,
    lastMerge: null,
    busy: null,
    gsdPhaseReached: null,
  };
  addRequest(job, request);
  takeNext({ job, now, events: [] });
  return { job, events: [{ type: 'job.created', job: plainView(job, now), context }] };
}
