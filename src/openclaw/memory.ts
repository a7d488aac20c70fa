import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { summaryFor } from '../cards/summary.ts';
import type { Client } from '../client/client.ts';
import { maySteer, overseesAll, refusalFor } from '../core/access.ts';
import type { Config } from '../core/config.ts';
import { type Caller, conversationOf, type JobView } from '../core/job.ts';
import type { DeputyPaths } from '../core/paths.ts';
import { head } from '../core/text.ts';
import { readConfig } from '../store/config-file.ts';
import { readRecentJobs } from '../store/recent-jobs.ts';
import type { PromptAdditions } from './api.ts';

const WAIT_MS = 5000;
const ASK_LENGTH = 600;

/** What the assistant is told before a turn: when to delegate, and how this conversation's jobs stand. */
export async function briefing(client: Client, caller: Caller, rootDir: string): Promise<PromptAdditions | undefined> {
  if (!existsSync(client.paths.config)) return undefined;
  const config = readConfig(client.paths.config);
  if (refusalFor(config, caller) && !overseesAll(config, caller)) return undefined;
  // The plugin's code runs from a copy, so its prompts are found from the install directory.
  const prompt = (name: string): string => readFileSync(join(rootDir, 'prompts', `${name}.md`), 'utf8').trim();

  const running = await client.callIfRunning('here', {}, caller, { signal: AbortSignal.timeout(WAIT_MS) });
  const { jobs, approvals, questions } = running?.result ?? {
    jobs: leftBehindFor(client.paths, config, caller),
    approvals: [],
    questions: [],
  };
  const asks = [
    ...approvals.map(({ id, job, tier, action }) => ({ approval: id, job, tier, action: head(action, ASK_LENGTH) })),
    ...questions.map(({ id, job, text, options }) => ({
      question: id,
      job,
      text: head(text, ASK_LENGTH),
      options: options.map(({ label }) => head(label, 100)),
    })),
  ];
  const data = [summaryFor(jobs), ...asks.map((ask) => JSON.stringify(ask).replaceAll('<', '\\u003c'))];
  const guidance = [prompt('assistant-jobs'), ...(caller.channel === 'cli' ? [prompt('assistant-relay')] : [])];
  const news = [...guidance, '<deputy_jobs>', ...data, '</deputy_jobs>'].join('\n');
  return { appendSystemContext: prompt('assistant'), prependContext: jobs.length > 0 ? news : undefined };
}

/** This conversation's jobs as the last runner left them, newest first. */
export function leftBehindFor(paths: DeputyPaths, config: Config, caller: Caller): JobView[] {
  return readRecentJobs(paths)
    .filter(({ conversation }) => conversation === conversationOf(caller))
    .map(({ job }) => job)
    .filter(({ requester }) => maySteer(config, caller, requester));
}
