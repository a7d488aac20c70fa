import { z } from 'zod';
import type { LoggedEvent, Notice } from '../../core/events.ts';
import { type ChatAddress, conversationOf, isActive, type JobView } from '../../core/job.ts';
import type { Language } from '../../core/route.ts';
import { isAnswerable } from '../../store/asks.ts';
import { cardKey } from '../../store/notes.ts';
import { viewOf } from '../jobs/job-view.ts';
import type { Runner } from '../runner.ts';
import { jobFor, jobName, operation } from './operation.ts';

/** A notice that is due in a chat. `job` is the job as it stands now, and null for the host's own tools. */
export interface Delivery extends LoggedEvent {
  event: Notice;
  chat: ChatAddress;
  conversation: string;
  job: JobView | null;
  language: Language;
  /** False if it asked something that has been settled since, or tells how a job is doing that has ended since. */
  stillMatters: boolean;
}

const PASSING: Notice['type'][] = [
  'job.progress',
  'job.stalled',
  'job.parked',
  'job.recovered',
  'job.moved',
  'job.retrying',
];

async function deliveryOf({ store, settings }: Runner, due: LoggedEvent & { chat: ChatAddress }): Promise<Delivery> {
  const event = due.event as Notice;
  const record = await store.jobs.ofStream(due.stream);
  const askId = 'approval' in event ? event.approval.id : 'question' in event ? event.question.id : null;
  const ask = askId ? await store.asks.get(askId) : undefined;
  const sender = record?.queue && (record.queue.earlier.find(({ until }) => due.seq < until) ?? record);
  const requester = record?.requester ?? ask?.requester;
  const { approvalTarget: target } = settings.lastGood().config.gate;
  return {
    ...due,
    event,
    chat: sender?.chat ?? due.chat,
    conversation:
      (sender ?? record)?.conversation ??
      (target ? `${target.channel}:${target.to.replace(/^[a-z]+:/, '')}` : due.stream.slice('host:'.length)),
    job: record ? await viewOf(store, record) : null,
    language: (requester && (await store.notes.get('language', requester))) || record?.language || 'en',
    stillMatters:
      !(sender && !sender.chat) &&
      (ask ? isAnswerable(ask) : !(record && PASSING.includes(event.type) && !isActive(record.status))),
  };
}

export const delivery = {
  'notices.due': operation({
    description: 'Wait for notices to send: the oldest undelivered one of each stream.',
    access: 'surface',
    passive: true,
    input: z.object({
      except: z.array(z.string()).default([]).describe('Streams whose last send is in flight or backing off.'),
      waitMs: z.int().min(0).max(60_000).default(0),
    }),
    async handle({ except, waitMs }, { runner, signal }) {
      const { db, outbox } = runner.store;
      const look = async () => {
        const due = await outbox.due(except);
        return due.length > 0 ? due : undefined;
      };
      const due = (await db.until(look, { topic: 'notices', deadline: Date.now() + waitMs, signal })) ?? [];
      return Promise.all(due.map((one) => deliveryOf(runner, one)));
    },
  }),

  'notices.sent': operation({
    description: "Remember which messages carry a card, and move its stream's cursor past it.",
    access: 'surface',
    input: z.object({
      stream: z.string(),
      seq: z.int().min(0).optional().describe('Absent for a card that answered a command.'),
      ask: z.string().optional(),
      conversation: z.string(),
      messageIds: z.array(z.string()),
    }),
    handle: ({ stream, seq, ask, conversation, messageIds }, { runner: { store } }) =>
      store.db.atomically(async () => {
        for (const id of messageIds) await store.notes.set('card', cardKey(conversation, id), { stream, ask });
        if (ask) await store.notes.set('shown', cardKey(conversation, ask), Date.now());
        if (seq !== undefined) await store.outbox.markDelivered(stream, seq);
      }),
  }),

  'notices.reach': operation({
    description: "Whether a job's notices come to the caller's conversation.",
    access: 'member',
    input: z.object({ job: jobName }),
    async handle({ job }, call) {
      const { chat, conversation } = await jobFor(job, call);
      return chat !== undefined && conversation === conversationOf(call.caller);
    },
  }),

  'notices.again': operation({
    description: 'An open ask or a job once more, to anyone in the conversation that has already seen its card.',
    access: 'surface',
    input: z.object({ ask: z.string().optional(), job: z.string().optional() }),
    async handle(
      { ask: id, job },
      { runner: { store }, caller },
    ): Promise<{ event: Notice; job: JobView | null } | null> {
      const conversation = conversationOf(caller);
      const ask = id && (await store.notes.get('shown', cardKey(conversation, id))) && (await store.asks.get(id));
      if (ask && isAnswerable(ask)) {
        return ask.kind === 'approval'
          ? { event: { type: 'approval.requested', approval: ask.approval }, job: null }
          : { event: { type: 'question.asked', question: ask.question }, job: null };
      }
      const record = (await store.jobs.list({ conversation })).find((one) => one.id === job);
      const view = record && (await viewOf(store, record));
      return view ? { event: { type: 'job.ended', job: view }, job: view } : null;
    },
  }),
};
