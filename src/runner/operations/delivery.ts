import { z } from 'zod';
import type { LoggedEvent, Notice } from '../../core/events.ts';
import type { ChatAddress, JobView } from '../../core/job.ts';
import type { Language } from '../../core/route.ts';
import { cardKey } from '../../store/notes.ts';
import { viewOf } from '../job-view.ts';
import type { Runner } from '../runner.ts';
import { operation } from './operation.ts';

/** A notice that is due in a chat. `job` is the job as it stands now, and null for the host's own tools. */
export interface Delivery extends LoggedEvent {
  event: Notice;
  chat: ChatAddress;
  job: JobView | null;
  language: Language;
  /** False if it asked something that has been settled since. */
  stillMatters: boolean;
}

async function deliveryOf({ store }: Runner, due: LoggedEvent & { chat: ChatAddress }): Promise<Delivery> {
  const event = due.event as Notice;
  const job = due.stream.startsWith('host:') ? null : await viewOf(store, await store.jobs.get(due.stream));
  const askId =
    event.type === 'approval.requested'
      ? event.approval.id
      : event.type === 'question.asked'
        ? event.question.id
        : null;
  const ask = askId ? await store.asks.get(askId) : undefined;
  const requester = job?.requester ?? ask?.requester;
  const language = (requester && (await store.notes.get('language', requester))) || job?.language || 'en';
  return { ...due, event, job, language, stillMatters: !ask || ask.state === 'pending' };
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
    description: "Move a stream's cursor past a notice, and remember which messages carry it.",
    access: 'surface',
    input: z.object({
      stream: z.string(),
      seq: z.int().min(0).optional().describe('Absent for a card that answered a command.'),
      ask: z.string().optional(),
      chat: z.object({ channel: z.string(), to: z.string() }),
      messageIds: z.array(z.string()),
    }),
    handle: ({ stream, seq, ask, chat, messageIds }, { runner: { store } }) =>
      store.db.atomically(async () => {
        for (const id of messageIds) await store.notes.set('card', cardKey(chat, id), { stream, ask });
        if (seq !== undefined) await store.outbox.markDelivered(stream, seq);
      }),
  }),
};
