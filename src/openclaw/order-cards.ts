import type { Card } from '../cards/card.ts';
import { startCard, statusCard } from '../cards/job.ts';
import { noticeCard } from '../cards/notice.ts';
import type { Client } from '../client/client.ts';
import { followRequest } from '../client/follow.ts';
import { isNotice } from '../core/events.ts';
import type { Caller, JobView } from '../core/job.ts';

/** A little longer than the first progress card takes by default. */
const WAIT_MS = 65_000;

/** What a GSD command is answered with. It has no start card: its result is the answer, or else its first progress. */
export async function orderCards(
  job: JobView,
  { client, caller }: { client: Client; caller: Caller },
): Promise<Card[]> {
  if (job.queue?.waiting) return [startCard(job)];
  // A chat gets those as notices, and would take no other message while we waited.
  if (caller.chat) return [];
  try {
    for await (const { event } of followRequest(client, job, caller, AbortSignal.timeout(WAIT_MS))) {
      if (isNotice(event)) return [noticeCard(event, job, job.language)];
    }
  } catch {
    // It is still waiting for a free slot.
  }
  return [statusCard(await client.call('show', { job: job.id }, caller), job.language)];
}
