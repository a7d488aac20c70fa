import { oneLine } from '../../core/text.ts';
import type { CheckReport } from '../../core/work.ts';
import { resultOf, taskOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';

const QUOTED_LENGTH = 20_000;

export function titleOf(job: Job): string {
  return oneLine(taskOf(job).text, 72);
}

export function pullRequestBody(job: Job, rootHash: string): string {
  const report = resultOf(job)?.outcome.report;
  const warnings = job.workspace.work?.warnings.map(({ kind, paths }) => `${kind}: ${paths.join(', ')}`) ?? [];
  return [
    `## Request\n\n${fenced(taskOf(job).text)}`,
    `## Checks, run by Deputy\n\n${checksText(job.workspace.checks)}`,
    ...(warnings.length > 0 ? [`## Worth a look\n\n${fenced(warnings.join('\n'))}`] : []),
    ...(report ? [`## The agent's own report\n\n${fenced(report)}`] : []),
    `## Evidence\n\n\`deputy evidence export ${job.id}\` prints the signed record of this job.`,
    `Deputy-Evidence: ${rootHash}`,
  ].join('\n\n');
}

function checksText(checks: CheckReport | null): string {
  if (!checks) return 'Not checked: the job ended before its checks ran.';
  if (checks.status === 'none') return 'No checks found.';
  const counts = checks.passed === undefined ? '' : ` (${checks.passed} passed, ${checks.failed ?? 0} failed)`;
  const base = checks.baseFailed ? ' They fail on the base too.' : '';
  const shown = checks.status === 'failed' ? `$ ${checks.command}\n${checks.output}` : `$ ${checks.command}`;
  return `**${checks.status === 'passed' ? 'Passed' : 'Failed'}** on ${checks.commit}${counts}.${base}\n\n${fenced(shown)}`;
}

/** Inside a fence, "@someone" pings nobody and "Closes #1" closes nothing. */
function fenced(text: string): string {
  const shown = text.slice(0, QUOTED_LENGTH);
  const longest = Math.max(2, ...Array.from(shown.matchAll(/`+/g), ([run]) => run.length));
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${shown}\n${fence}`;
}
