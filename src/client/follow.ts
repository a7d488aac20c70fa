import { DeputyError } from '../core/errors.ts';
import type { LoggedEvent } from '../core/events.ts';
import type { Caller } from '../core/job.ts';
import type { Client } from './client.ts';

const POLL_MS = 30_000;
const MAX_LOSSES_IN_A_ROW = 5;

/** A job's events from a position on, until it ends. If the runner dies meanwhile, this starts the next. */
export async function* followJob(
  client: Client,
  job: string,
  caller: Caller,
  { from = 0, signal }: { from?: number; signal?: AbortSignal } = {},
): AsyncGenerator<LoggedEvent> {
  for (let losses = 0; ; ) {
    let page: { events: LoggedEvent[]; ended: boolean };
    try {
      page = await client.call('events', { job, from, waitMs: POLL_MS }, caller, { signal });
    } catch (error) {
      if (error instanceof DeputyError && error.code === 'unavailable' && ++losses < MAX_LOSSES_IN_A_ROW) continue;
      throw error;
    }
    losses = 0;
    from += page.events.length;
    yield* page.events;
    if (page.ended) return;
  }
}
