import { z } from 'zod';
import { ACTIVE_STATUSES, conversationOf, peerName } from '../../core/job.ts';
import { head } from '../../core/text.ts';
import { languageOf } from '../../routing/language.ts';
import { cardKey, noteKey } from '../../store/notes.ts';
import { listProjects } from '../projects.ts';
import { pendingFor } from './asking.ts';
import { operation } from './operation.ts';
import { visibleJobs } from './reading.ts';

const RECENT_JOBS = 50;
const REMEMBERED_REQUEST = 4000;

export const conversation = {
  overview: operation({
    tool: 'deputy_overview',
    description: "What needs the user now, what is running, the recent results, today's spending, and the projects.",
    access: 'member',
    input: z.object({}),
    async handle(_, call) {
      const { store, settings } = call.runner;
      const { config } = settings.current();
      const recent = await visibleJobs({ limit: RECENT_JOBS }, call);
      const draft = await store.notes.get('draft', noteKey(call.caller));
      return {
        ...(await pendingFor(call)),
        active: await visibleJobs({ statuses: ACTIVE_STATUSES }, call),
        ended: recent.filter((job) => job.outcome),
        spentTodayUsd: await store.spending.today(),
        dayBudgetUsd: config.budget.perDayUsd,
        projects: listProjects(config.projectRoots).map((project) => project.name),
        /** The projects offered for a task that has not started, and when. */
        choosing: draft ? { choices: draft.choices, at: draft.at } : null,
      };
    },
  }),

  heard: operation({
    description: 'Note a message of the user: its language, and for the council, its words.',
    access: 'member',
    input: z.object({ text: z.string(), replyTo: z.string().optional().describe('The id of the message replied to.') }),
    async handle({ text, replyTo }, { runner, caller }) {
      const { notes } = runner.store;
      const language = languageOf(text);
      if (language) await notes.set('language', peerName(caller), language);
      await notes.set('request', `host:${conversationOf(caller)}`, await runner.redact(head(text, REMEMBERED_REQUEST)));
      return {
        language: language ?? (await notes.get('language', peerName(caller))) ?? 'en',
        card: (replyTo && caller.chat && (await notes.get('card', cardKey(caller.chat, replyTo)))) || null,
      };
    },
  }),
};
