import { en } from '../cards/en.ts';
import { checksLine, failingLines, failureText } from '../cards/verdict.ts';
import { isRepairable, type Verdict } from '../core/checks.ts';
import { readPrompt } from '../process/prompt.ts';
import type { AgentStep, JobContext } from './context.ts';

const NAMED_FAILURES = 30;
const FAILURE_LENGTH = 10_000;

/** One piece of work, checked, and repaired a bounded number of times. */
export async function buildChecked(job: JobContext, name: string, step: AgentStep): Promise<void> {
  await job.agent(name, step);
  await repairChecked(job, name, step);
}

export async function repairChecked(job: JobContext, name: string, step: AgentStep): Promise<void> {
  let report = await job.check(`${name}/check`);
  for (let attempt = 1; isRepairable(report) && attempt <= job.repairs; attempt++) {
    const { commit } = report;
    await job.agent(`${name}/repair-${attempt}`, { ...step, prompt: repairPrompt(report) });
    report = await job.check(`${name}/check-${attempt}`);
    // An agent that changed nothing has said why, and would only say so again.
    if (report?.status === 'failed' && report.commit === commit) return;
  }
}

export function repairPrompt(verdict: Verdict): string {
  const summary = [...failingLines(verdict, en, NAMED_FAILURES), checksLine(verdict, en)].join('\n');
  const failing = verdict.results?.filter(({ status }) => status === 'failed') ?? [verdict];
  const command = failing.map((one) => one.command).join('` and `');
  return readPrompt('repair', { summary, command, output: failureText(verdict, FAILURE_LENGTH) });
}
