import { z } from 'zod';
import { overseesAll } from '../../core/access.ts';
import { midnight } from '../../core/calendar.ts';
import { DeputyError } from '../../core/errors.ts';
import { type Call, operation } from './operation.ts';

const DAYS = 14;

function assertOverseer({ runner, caller }: Call): void {
  if (overseesAll(runner.settings.current().config, caller)) return;
  throw new DeputyError('refused', "This shows everyone's jobs, so it is for the terminal's user and the approvers.");
}

export const dashboard = {
  dashboard: operation({
    description: 'Serve the dashboard, and give its address with the token.',
    access: 'person',
    input: z.object({}),
    async handle(_, call) {
      assertOverseer(call);
      return { url: await call.runner.dashboardUrl() };
    },
  }),

  trends: operation({
    description: "The gate's decisions by tier, and what was spent, for each of the last local days. Oldest first.",
    access: 'member',
    input: z.object({}),
    handle(_, call) {
      assertOverseer(call);
      const { events, spending } = call.runner.store;
      const now = new Date();
      return Promise.all(
        Array.from({ length: DAYS }, async (_, index) => {
          const from = new Date(midnight(now, index + 1 - DAYS));
          const to = new Date(midnight(now, index + 2 - DAYS));
          const since = from.toISOString();
          return { since, usd: await spending.on(from), tiers: await events.countByTier(since, to.toISOString()) };
        }),
      );
    },
  }),
};
