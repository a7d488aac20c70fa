import { maySteer } from '../../core/access.ts';
import { savedPlanPath } from '../../core/brief.ts';
import { ACTIVE_STATUSES, type Caller, type CardTopic, conversationOf, peerName } from '../../core/job.ts';
import type { Asked, Situation } from '../../routing/intent.ts';
import type { Ask } from '../../store/asks.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { cardKey, noteKey } from '../../store/notes.ts';
import type { RecentJobs } from '../../store/recent-jobs.ts';
import type { Store } from '../../store/store.ts';
import { projectNames } from '../projects.ts';
import type { Services } from '../services.ts';
import { viewOf } from './job-view.ts';

/** How many ended jobs a conversation is reminded of. */
const REMEMBERED = 5;
const SEARCHED = 200;
/** A chat service may round a message's time down to the second, and its clock is not ours. */
const CLOCK_SLACK_MS = 3000;
const SENDING_WAIT_MS = 5000;

/**
 * All that decides what this person's next message means. `replyTo` is the id of the message that it replies to, and
 * `sentAt` is when it was written, in epoch milliseconds.
 */
export async function situationOf(
  services: Services,
  caller: Caller,
  replyTo?: string,
  sentAt = Date.now(),
): Promise<Situation> {
  const { notes, asks } = services.store;
  const { config } = services.settings.current();
  const conversation = conversationOf(caller);
  const me = peerName(caller);
  const waiting: Situation['waiting'] = [];
  for (const ask of await asks.pending()) {
    // In a room, an approver's passing "yes" must not settle what someone else was asked.
    const isTheirs = maySteer(config, caller, ask.requester) && (ask.requester === me || conversation === me);
    const shownAt = isTheirs && (await notes.get('shown', cardKey(conversation, ask.id)));
    // A message that waited out a gateway's restart is no answer to a card that was sent after it.
    if (shownAt && shownAt <= sentAt + CLOCK_SLACK_MS) waiting.push({ ...askedOf(ask), shownAt });
  }
  const draft = await notes.get('draft', noteKey(caller));
  return {
    now: Date.now(),
    waiting,
    jobs: await jobsOf(services.store, { conversation, requester: me }),
    card: replyTo ? await cardOf(services, caller, replyTo) : undefined,
    choosing: draft && { names: projectNames(config, draft.choices), shownAt: Date.parse(draft.at) },
    chattedAt: (await notes.get('chatted', noteKey(caller))) ?? 0,
  };
}

/** A conversation's newest jobs, and any older ones that are still under way. Newest first. */
export async function jobsOf({ jobs }: Store, of: { conversation: string; requester?: string }): Promise<JobRecord[]> {
  const newest = await jobs.list({ ...of, limit: REMEMBERED });
  const active = await jobs.list({ ...of, statuses: ACTIVE_STATUSES });
  return [...newest, ...active.filter((job) => !newest.some(({ id }) => id === job.id))];
}

/** The newest jobs of each person in each conversation. */
export async function recentJobs(store: Store): Promise<RecentJobs> {
  const groups = Map.groupBy(
    await store.jobs.list({ limit: SEARCHED }),
    (job) => `${job.conversation} ${job.requester}`,
  );
  const kept = [...groups.values()].flatMap((jobs) => jobs.slice(0, REMEMBERED));
  return Promise.all(kept.map(async (job) => ({ conversation: job.conversation, job: await viewOf(store, job) })));
}

async function cardOf({ store, settings }: Services, caller: Caller, messageId: string): Promise<Situation['card']> {
  const card = await notedCard(store, conversationOf(caller), messageId);
  if (!card) return undefined;
  const job = await store.jobs.ofStream(card.stream);
  const ask = card.ask ? await store.asks.get(card.ask) : undefined;
  const theirs = job && maySteer(settings.current().config, caller, job.requester) ? job : undefined;
  const path = savedPlanPath(theirs?.brief, theirs?.work?.files.map((file) => file.path) ?? []);
  return {
    job: theirs?.id ?? null,
    plan: theirs && path ? { path, project: theirs.project.path } : undefined,
    ask: ask && { ...askedOf(ask), open: ask.state === 'pending' },
  };
}

/** A card is noted once it and its files are confirmed as sent, and a reply to it can be here before that. */
async function notedCard(store: Store, conversation: string, messageId: string): Promise<CardTopic | undefined> {
  const noted = (): Promise<CardTopic | undefined> => store.notes.get('card', cardKey(conversation, messageId));
  // The outbox is read first, so that a card confirmed between the two reads is not missed. Null ends the wait.
  async function look(): Promise<CardTopic | null | undefined> {
    const sending = await Promise.all((await store.outbox.due([])).map(({ stream }) => store.jobs.ofStream(stream)));
    return (await noted()) ?? (sending.some((job) => job?.conversation === conversation) ? undefined : null);
  }
  const wait = { topic: 'notices', deadline: Date.now() + SENDING_WAIT_MS };
  return (await noted()) ?? (await store.db.until(look, wait)) ?? undefined;
}

function askedOf(ask: Ask): Asked {
  if (ask.kind === 'question') {
    const { id, job, options } = ask.question;
    return { kind: 'question', id, job, options: options.map(({ label }) => label) };
  }
  const { id, job, tier, liftsSandbox, complete } = ask.approval;
  return { kind: 'approval', id, job, pressOnly: tier === 'L4' || liftsSandbox || !complete };
}
