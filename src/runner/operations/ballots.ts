import { z } from 'zod';
import { operation } from './operation.ts';

const POLL_MS = 30_000;

export const ballots = {
  'ballots.take': operation({
    description: "Wait for ballots that the council puts to OpenClaw's own model.",
    access: 'surface',
    passive: true,
    input: z.object({}),
    handle: (_, { runner, signal }) => runner.hostSeat.take(AbortSignal.any([signal, AbortSignal.timeout(POLL_MS)])),
  }),

  'ballots.reply': operation({
    description: "Pass on that model's answer to a ballot, or why it gave none.",
    access: 'surface',
    input: z.object({
      id: z.uuid(),
      reply: z.union([z.object({ text: z.string() }), z.object({ problem: z.string() })]),
    }),
    handle: async ({ id, reply }, { runner }) => runner.hostSeat.reply(id, reply),
  }),
};
