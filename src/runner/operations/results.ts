import { z } from 'zod';
import { DeputyError } from '../../core/errors.ts';
import type { Notice } from '../../core/events.ts';
import { peerName } from '../../core/job.ts';
import { viewOf } from '../jobs/job-view.ts';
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
  const how = job.chat ? 'A card with the button was sent to them' : `They can type \`/deputy ${action} ${job.id}\``;
  return `Nothing has happened yet: only the user can ${action} #${job.id}. ${how}.`;
}

export function isConfirmable(name: string): name is (typeof CONFIRMABLE)[number] {
  return (CONFIRMABLE as readonly string[]).includes(name);
}

export const results = {
  merge: operation({
    description: "Merge a job's result into the branch that it started from.",
    access: 'person',
    once: true,
    input: oneJob.extend({ force: z.boolean().default(false).describe('Merge even if the checks fail.') }),
    handle: async ({ job, force }, call) =>
      call.runner.landing.merge((await jobFor(job, call)).id, peerName(call.caller), force),
  }),

  pr: operation({
    description: "Push a job's branch and open a pull request.",
    access: 'person',
    once: true,
    input: oneJob,
    handle: async ({ job }, call) =>
      call.runner.landing.pullRequest((await jobFor(job, call)).id, peerName(call.caller)),
  }),

  undo: operation({
    description: "Revert a job's merge with a new commit.",
    access: 'person',
    once: true,
    input: oneJob,
    handle: async ({ job }, call) => call.runner.landing.undo((await jobFor(job, call)).id, peerName(call.caller)),
  }),

  discard: operation({
    description: "Delete a job's clone and branch.",
    access: 'person',
    once: true,
    input: oneJob,
    handle: async ({ job }, call) => call.runner.landing.discard((await jobFor(job, call)).id, peerName(call.caller)),
  }),

  restore: operation({
    description: "Put a job's files back as they were at a checkpoint.",
    access: 'person',
    once: true,
    input: oneJob.extend({ checkpoint: z.coerce.number().int().min(1) }),
    async handle({ job, checkpoint }, call) {
      const { store, landing } = call.runner;
      const { id } = await jobFor(job, call);
      await landing.restore(id, checkpoint, peerName(call.caller));
      return viewOf(store, await store.jobs.get(id));
    },
  }),

  offer: operation({
    tool: 'deputy_offer',
    description:
      'When the user wants a job merged, opened as a pull request, undone or discarded: send them the card with that ' +
      'button. Only their own press does it.',
    access: 'member',
    input: oneJob.extend({ action: z.enum(CONFIRMABLE) }),
    handle: ({ job, action }, call) => requestConfirmation(action, job, call),
  }),
};
