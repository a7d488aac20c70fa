import type { CheckReport } from '../core/work.ts';
import { readPrompt } from '../process/prompt.ts';
import type { AgentStep, JobContext } from './context.ts';

/** One piece of work, checked, and repaired a bounded number of times. */
export async function buildChecked(job: JobContext, name: string, step: AgentStep): Promise<void> {
  await job.agent(name, step);
  await repairChecked(job, name, step);
}

export async function repairChecked(job: JobContext, name: string, step: AgentStep): Promise<void> {
  let report = await job.check(`${name}/check`);
  for (let attempt = 1; report?.status === 'failed' && attempt <= job.repairs; attempt++) {
    await job.agent(`${name}/repair-${attempt}`, { ...step, prompt: repairPrompt(report) });
    report = await job.check(`${name}/check-${attempt}`);
  }
}

export function repairPrompt({ command, output, baseFailed }: Exclude<CheckReport, { status: 'none' }>): string {
  const base = baseFailed ? 'It also fails without your change.' : 'It passes without your change.';
  return readPrompt('repair', { command, output, base: baseFailed === undefined ? '' : base });
}
