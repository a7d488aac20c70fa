import { DeputyError } from '../core/errors.ts';
import type { LoggedEvent } from '../core/events.ts';
import type { Caller, JobView } from '../core/job.ts';
import type { Client } from './client.ts';

const POLL_MS = 30_000;
const MAX_LOSSES_IN_A_ROW = 5;

/** A job's events: until it ends, or without `wait` those so far. If the runner dies meanwhile, this starts the next. */
export async function* followJob(
  client: Client,
  job: string,
  caller: Caller,
  { wait, signal }: { wait: boolean; signal?: AbortSignal },
): AsyncGenerator<LoggedEvent> {
  for (let from = 0, losses = 0; ; ) {
    let page: { events: LoggedEvent[]; ended: boolean };
    try {
      page = await client.call('events', { job, from, waitMs: wait ? POLL_MS : 0 }, caller, { signal });
    } catch (error) {
      if (error instanceof DeputyError && error.code === 'unavailable' && ++losses < MAX_LOSSES_IN_A_ROW) continue;
      throw error;
    }
    losses = 0;
    from += page.events.length;
    yield* page.events;
    if (page.ended || (!wait && page.events.length === 0)) return;
  }
}

/** The events of the request that gave this job. Of a GSD session, those from its own turn in the queue to its end. */
export async function* followRequest(
  client: Client,
  { id, queue }: JobView,
  caller: Caller,
  signal?: AbortSignal,
): AsyncGenerator<LoggedEvent> {
  const own = queue ? queue.current + queue.waiting : 1;
  let current = 1;
  for await (const logged of followJob(client, id, caller, { wait: true, signal })) {
    const { event } = logged;
    if (event.type === 'job.order') current = event.number;
    if (current > own) break;
    if (current === own) yield logged;
    if (queue && current === own && event.type === 'job.ended') return;
  }
  if (current !== own) {
    throw new DeputyError(
      'conflict',
      `Your command did not run, since the one before it was cut short. See \`deputy show ${id}\`.`,
    );
  }
}
