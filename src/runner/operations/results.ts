import { z } from 'zod';
import { DeputyError } from '../../core/errors.ts';
import type { Notice } from '../../core/events.ts';
import { peerName } from '../../core/job.ts';
import { taskOf } from '../job/parts.ts';
import { viewOf } from '../job/view.ts';
import type { Asker } from '../landing/results.ts';
import { messageFrom } from '../requests/asked.ts';
import { type Call, jobFor, oneJob, operation } from './operation.ts';

const CONFIRMABLE = ['merge', 'pr', 'undo', 'discard'] as const;

/** Sends the job's chat a card with the button that a model may not press. */
export async function requestConfirmation(
  action: (typeof CONFIRMABLE)[number],
  name: string,
  call: Call,
): Promise<string> {
  const { store } = call.runner;
  const job = await jobFor(name, call);
  if (job.landing?.state === 'discarded') throw new DeputyError('conflict', `#${job.id} was discarded.`);
  const event: Notice = { type: 'confirmation.requested', operation: action, job: await viewOf(store, job) };
  await store.events.append(job.id, event);
  const how = taskOf(job).from.chat
    ? 'A card with the button was sent to them'
    : `They can type \`/deputy ${action} ${job.id}\``;
  return `Nothing has happened yet: only the user can ${action} #${job.id}. ${how}.`;
}

export function isConfirmable(name: string): name is (typeof CONFIRMABLE)[number] {
  return (CONFIRMABLE as readonly string[]).includes(name);
}

export function askerOf({ caller, commit }: Call): Asker {
  return { by: peerName(caller), commit };
}

export const results = {
  merge: operation({
    description: "Merge a job's result into the branch that it started from.",
    access: 'person',
    once: true,
    input: oneJob.extend({ force: z.boolean().default(false).describe('Merge even if the checks fail.') }),
    handle: async ({ job, force }, call) =>
      call.runner.landing.merge((await jobFor(job, call)).id, askerOf(call), { force }),
  }),

  send: operation({
    description: "Do the pushes and the changes on the code host that a job's agent noted, each at most once.",
    access: 'person',
    once: true,
    input: oneJob.extend({ seen: z.coerce.number().int().optional().describe('The last act on the card.') }),
    handle: async ({ job, seen }, call) => call.runner.landing.send((await jobFor(job, call)).id, askerOf(call), seen),
  }),

  'secrets.allow': operation({
    description: 'Let a job land with the secrets that were found in its commits.',
    access: 'person',
    once: true,
    input: oneJob,
    handle: async ({ job }, call) => call.runner.landing.allowSecrets((await jobFor(job, call)).id, askerOf(call)),
  }),

  undo: operation({
    description: "Revert a job's merge with a new commit.",
    access: 'person',
    once: true,
    input: oneJob,
    handle: async ({ job }, call) => call.runner.landing.undo((await jobFor(job, call)).id, askerOf(call)),
  }),

  discard: operation({
    description: "Delete a job's clone and branch.",
    access: 'person',
    once: true,
    input: oneJob,
    handle: async ({ job }, call) => call.runner.landing.discard((await jobFor(job, call)).id, askerOf(call)),
  }),

  restore: operation({
    description: "Put a job's files back as they were at a checkpoint.",
    access: 'person',
    once: true,
    input: oneJob.extend({ checkpoint: z.coerce.number().int().min(1) }),
    async handle({ job, checkpoint }, call) {
      const { store, landing } = call.runner;
      const { id } = await jobFor(job, call);
      const request = { kind: 'restore', ...(await messageFrom(store, call.caller, '')) } as const;
      return landing.restore(id, call, { checkpoint, request });
    },
  }),

  offer: operation({
    tool: 'deputy_offer',
    description:
      'When the user wants a job merged, opened as a pull request, undone or discarded: send them the card with that ' +
      'button. Only their own press does it.',
    access: 'member',
    once: true,
    input: oneJob.extend({ action: z.enum(CONFIRMABLE) }),
    handle: ({ job, action }, call) => call.commit(() => requestConfirmation(action, job, call)),
  }),
};
