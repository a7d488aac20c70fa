import type { Card } from '../cards/card.ts';
import { startCard, statusCard } from '../cards/job.ts';
import { noticeCard } from '../cards/notice.ts';
import type { Client } from '../client/client.ts';
import { runCommand } from '../client/commands.ts';
import { followRequest } from '../client/follow.ts';
import { type Command, entryOf } from '../commands/command.ts';
import { isNotice } from '../core/events.ts';
import { type Caller, type JobView, peerName } from '../core/job.ts';
import type { Language } from '../core/route.ts';
import { gsdCommandIn } from '../routing/gsd-command.ts';

/** A little longer than the first progress card takes by default. */
const GSD_WAIT_MS = 65_000;

/** Does what the person asked, and returns the cards that they will not get as notices anyway. */
export async function chatAnswer(asked: Command, client: Client, caller: Caller, language: Language): Promise<Card[]> {
  const command = asked.verb === 'stop-which' ? await narrowStop(asked, client, caller) : asked;
  const { job, cards } = await runCommand(command, client, caller);
  if (!job) return cards(language);
  if (isGsdCommand(command, job)) return gsdAnswer(job, client, caller);
  if (!entryOf(command.verb).announced) return cards(language);
  return (await client.call('notices.reach', { job: job.id }, caller)) ? [] : cards(language);
}

/** A stop that can only mean one job of their own needs no question. */
async function narrowStop(command: Command<'stop-which'>, client: Client, caller: Caller): Promise<Command> {
  const active = await client.call('jobs', { active: true }, caller);
  const [job, another] = active.filter(({ id }) => command.jobs?.includes(id) ?? true);
  return !another && job?.requester === peerName(caller) ? { verb: 'stop', job: job.id } : command;
}

function isGsdCommand(command: Command, { queue }: JobView): boolean {
  if (command.verb === 'reply') return Boolean(gsdCommandIn(command.text));
  if (command.verb === 'start') return Boolean(queue && gsdCommandIn(command.task));
  return command.verb === 'choose' && Boolean(queue);
}

/** A GSD command has no start card: its result is the answer, or else its first progress. */
async function gsdAnswer(job: JobView, client: Client, caller: Caller): Promise<Card[]> {
  if (job.queue?.waiting) return [startCard(job)];
  // A chat gets those as notices, and would take no other message while we waited.
  if (caller.chat) return [];
  try {
    for await (const { event } of followRequest(client, job, caller, AbortSignal.timeout(GSD_WAIT_MS))) {
      if (isNotice(event)) return [noticeCard(event, job, job.language)];
    }
  } catch {
    // It is still waiting for a free slot.
  }
  return [statusCard(await client.call('show', { job: job.id }, caller), job.language)];
}
