import { DeputyError } from '../../core/errors.ts';
import { isActive } from '../../core/job.ts';
import { WORKFLOWS } from '../../methods/workflows/table.ts';
import { type JobRecord, ORDER_KEYS, type Order, type Queue } from '../../store/jobs.ts';
import { nextRun } from '../jobs/next-run.ts';
import type { Services } from '../services.ts';

// A lasting job starts over with each order: a new agent session, budget and result, in the same clone and branch.

const MAX_WAITING = 20;

export function isLasting({ methods }: Services, method: string): boolean {
  return WORKFLOWS[methods.find(method).workflow].lasting === true;
}

export function newQueue(): Queue {
  return { current: 1, waiting: [], earlier: [] };
}

/** Adds the request to its project's lasting job, if there is one. Call it in a transaction. */
export async function joinLasting(
  services: Services,
  admitted: Omit<JobRecord, 'id'>,
  assertAtRest: (job: JobRecord) => void,
): Promise<JobRecord | undefined> {
  const { jobs } = services.store;
  const job = (await jobs.list({})).find(
    ({ queue, project, landing, machine }) =>
      queue &&
      landing?.state !== 'discarded' &&
      project.path === admitted.project.path &&
      (project.url || machine === admitted.machine),
  );
  if (!job?.queue) return undefined;
  assertAtRest(job);
  const { current, waiting } = job.queue;
  if (isActive(job.status) && waiting.length >= MAX_WAITING) {
    throw new DeputyError('conflict', `${MAX_WAITING} commands already wait in #${job.id}. Send this one later.`);
  }
  // Orders that a stop or a failure left waiting were meant to follow something that never happened.
  const queue = isActive(job.status)
    ? { ...job.queue, waiting: [...waiting, orderOf(admitted)] }
    : { ...job.queue, current: current + waiting.length, waiting: [orderOf(admitted)] };
  await jobs.update(job.id, () => ({ queue }));
  if (!isActive(job.status)) await beginNextOrder(services, job.id);
  return jobs.get(job.id);
}

/** Queues an ended job again for its next order, if one waits. Call it in a transaction. */
export async function beginNextOrder({ store }: Services, id: string): Promise<void> {
  const job = await store.jobs.get(id);
  const [order, ...waiting] = job.queue?.waiting ?? [];
  if (!job.queue || !order) return;
  const current = job.queue.current + 1;
  await store.events.append(id, { type: 'job.order', number: current, task: order.task, by: order.requester });
  const [begun] = await store.events.latest(id, ['job.order']);
  const sender = { chat: job.chat, conversation: job.conversation, until: begun?.seq ?? 0 };
  const earlier = [...job.queue.earlier, sender].slice(-MAX_WAITING);
  if (order.chat) await store.outbox.address(id, order.chat);
  await store.jobs.update(id, () => ({
    ...nextRun(job),
    ...orderOf(order),
    queue: { current, waiting, earlier },
    methodDone: false,
    turns: {},
    sessions: {},
    memos: undefined,
    inbox: [],
    lost: null,
    costs: {},
    grants: [],
    hosts: [],
    earlierMs: 0,
    pastDayBudget: false,
  }));
}

/** With every key present, so that what the order lacks replaces what the last one had. */
function orderOf(source: Order): Order {
  return Object.fromEntries(ORDER_KEYS.map((key) => [key, source[key]])) as Order;
}
