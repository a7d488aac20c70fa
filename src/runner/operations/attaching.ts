import { z } from 'zod';
import { DeputyError } from '../../core/errors.ts';
import { isActive } from '../../core/job.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { jobFor, jobName, operation } from './operation.ts';

const CLAUDE = ['claude', 'claude-tui'];

const isLive = ({ status, terminal }: JobRecord): boolean =>
  isActive(status) && terminal !== undefined && terminal.state !== 'exiting' && terminal.state !== 'disposed';

export const attaching = {
  attach: operation({
    description: "Open a job's session in a live terminal, unless it is in one, and say where that is.",
    access: 'person',
    input: z.object({ job: jobName }),
    async handle({ job: name }, call): Promise<{ job: string; socket: string }> {
      const { store, settings, lifecycle } = call.runner;
      const job = await jobFor(name, call);
      const { id, agent, machine } = job;
      if (!CLAUDE.includes(agent)) {
        throw new DeputyError(
          'input',
          `#${id} runs on ${agent}, and only Claude Code has a live terminal. Use \`deputy reply\`.`,
        );
      }
      if (machine !== store.machine) {
        throw new DeputyError('conflict', `#${id} is on ${machine ?? 'no machine yet'}. Attach to it where it runs.`);
      }
      if (!isLive(job)) {
        // Found out later, this would cost the job its turn.
        const { state, detail } = await call.runner.agent('claude-tui').status(settings.current().env);
        if (state === 'absent') throw new DeputyError('unavailable', detail);
        await lifecycle.takeOver(id, call.caller);
      }
      const settled = async (): Promise<JobRecord | undefined> => {
        const now = await store.jobs.get(id);
        return !isActive(now.status) || now.terminal?.state === 'running' ? now : undefined;
      };
      const now = await store.db.until(settled, { topic: id, signal: call.signal });
      if (now?.terminal && isLive(now)) return { job: id, socket: now.terminal.socket };
      throw new DeputyError(
        'conflict',
        now?.outcome?.problem ?? `#${id} ended before its terminal opened. Attach again.`,
      );
    },
  }),
};
