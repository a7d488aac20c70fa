import { z } from 'zod';
import { overseesAll } from '../../core/access.ts';
import { type Action, TIERS } from '../../core/action.ts';
import type { Judgement } from '../../core/events.ts';
import { conversationOf, peerName } from '../../core/job.ts';
import { operation } from './operation.ts';

export const gating = {
  'host.permit': operation({
    description:
      "Put one of OpenClaw's own tool calls through the gate, waiting for the council or a person if need be.",
    access: 'surface',
    input: z.object({ action: z.custom<Action>(), workspace: z.string() }),
    handle: ({ action, workspace }, { runner, caller, signal }) =>
      runner.host.permit(action, workspace, caller, signal),
  }),

  'host.record': operation({
    description: 'Log decisions that the plugin took by itself.',
    access: 'surface',
    input: z.object({
      decisions: z.array(
        z.object({ conversation: z.string(), at: z.iso.datetime(), judgement: z.custom<Judgement>() }),
      ),
    }),
    handle: ({ decisions }, { runner: { store } }) =>
      store.db.atomically(async () => {
        for (const { conversation, at, judgement } of decisions) {
          await store.events.append(`host:${conversation}`, { ...judgement, type: 'action.judged' }, at);
        }
      }),
  }),

  'gate.log': operation({
    tool: 'guardspine_audit_log',
    description: "List the gate's newest decisions: each action with its tier, its rules and who settled it.",
    access: 'member',
    input: z.object({
      tier: z.enum(TIERS).optional().describe('Only this tier.'),
      day: z.iso.date().optional().describe('Only this local day, as 2026-12-25.'),
      limit: z.int().min(1).max(1_000_000).default(20),
    }),
    async handle({ tier, day, limit }, { runner: { store, settings }, caller }) {
      const streams = overseesAll(settings.current().config, caller)
        ? undefined
        : [
            `host:${conversationOf(caller)}`,
            ...(await store.jobs.list({ requester: peerName(caller) })).map(({ id }) => id),
          ];
      const since = day && new Date(`${day}T00:00`).toISOString();
      const before = day && new Date(`${day}T24:00`).toISOString();
      return store.events.judgements({ tier, since, before, streams, limit });
    },
  }),
};
