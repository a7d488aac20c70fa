import { z } from 'zod';
import { overseesAll } from '../../core/access.ts';
import { type Action, TIERS } from '../../core/action.ts';
import { DeputyError } from '../../core/errors.ts';
import { peerName } from '../../core/job.ts';
import { hostStream } from '../../gate/ruling.ts';
import { asksOf, decide } from './asking.ts';
import { operation } from './operation.ts';

export const gating = {
  'host.permit': operation({
    description:
      "Put one of OpenClaw's own tool calls through the gate, waiting for the council or a person if need be.",
    access: 'surface',
    input: z.object({ action: z.custom<Action>(), workspace: z.string(), request: z.string() }),
    handle: (call, { runner, caller, signal }) => runner.host.permit(call, caller, signal),
  }),

  'host.record': operation({
    description: 'Log the decisions that the plugin took by itself, and left in the spool.',
    access: 'surface',
    input: z.object({}),
    handle: (_, { runner }) => runner.host.takeSpool().then(() => null),
  }),

  'gate.summary': operation({
    description: "Count the assistant's tool calls in this conversation, and verify the chain that records them.",
    access: 'member',
    input: z.object({}),
    async handle(_, { runner: { store, host }, caller }) {
      await host.takeSpool();
      const stream = hostStream(caller);
      const chain = await store.events.verify(stream);
      const judged = await store.events.judgements({ streams: [stream], limit: chain.length });
      return {
        decisions: judged.length,
        byTier: Object.fromEntries(TIERS.map((tier) => [tier, judged.filter((one) => one.tier === tier).length])),
        blocked: judged.filter(({ allowed }) => !allowed).length,
        wouldHaveAsked: judged.filter(({ by }) => by === 'audit').length,
        chain: { ...chain, intact: chain.brokenAt === null },
      };
    },
  }),

  'gate.relay': operation({
    tool: 'guardspine_approve',
    description:
      'Deny an action that waits for approval, or send its card to the user again. Only their own press can allow it.',
    access: 'member',
    once: true,
    input: z.object({
      approval_id: z.string().trim().toLowerCase().min(1).describe('The id on the card.'),
      action: z.enum(['approve', 'deny']),
    }),
    async handle({ approval_id: id, action }, call) {
      const { store } = call.runner;
      const ask = (await asksOf(call)).find((pending) => pending.id === id);
      if (ask?.kind !== 'approval') throw new DeputyError('not-found', `No approval ${id} is waiting for this user.`);
      if (action === 'deny') {
        return call.commit(() => decide(id, 'deny', call).then(() => ({ id, status: 'denied' })));
      }
      await store.events.append(ask.stream, { type: 'approval.requested', approval: ask.approval });
      const next = `Only a person can allow it: with the card's button, or \`deputy approve ${id}\` in their terminal.`;
      return { id, status: 'pending', next };
    },
  }),

  'gate.log': operation({
    tool: 'guardspine_audit_log',
    description: "List the gate's decisions, newest first: each action with its tier, its rules and who settled it.",
    access: 'member',
    input: z.object({
      tier_filter: z.enum(TIERS).optional().describe('Only this tier.'),
      day: z.iso.date().optional().describe('Only this local day, as 2026-12-25.'),
      limit: z.int().min(1).max(1_000_000).default(20),
    }),
    async handle({ tier_filter: tier, day, limit }, { runner: { store, jobs, settings, host }, caller }) {
      await host.takeSpool();
      const streams = overseesAll(settings.current().config, caller)
        ? undefined
        : [hostStream(caller), ...(await jobs.list({ requester: peerName(caller) })).map(({ id }) => id)];
      const since = day && new Date(`${day}T00:00`).toISOString();
      const before = day && new Date(`${day}T24:00`).toISOString();
      return (await store.events.judgements({ tier, since, before, streams, limit })).reverse();
    },
  }),
};
