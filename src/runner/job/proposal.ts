import { blocksMerge } from '../../core/checks.ts';
import type { Proposal, ProposalView } from '../../core/pull-request.ts';
import { resultOf } from './parts.ts';
import type { Job } from './state.ts';

export function isFollowed({ proposal, landing, workspace }: Job): boolean {
  return proposal?.state === 'open' && !landing && workspace.start !== null;
}

/** Whether the job has work that its pull request lacks. */
export function isBehind({ proposal, workspace: { work } }: Job): boolean {
  return Boolean(proposal && work?.files.length && work.head !== proposal.holds);
}

/** The job has ended by itself, so more can be asked of it without overruling a stop, a failure or a budget. */
export function isFinished(job: Job): boolean {
  return ['success', 'no-change', 'checks-failed'].includes(resultOf(job)?.outcome.status ?? '');
}

/** Not where a reviewer would have a new doubt: getting to green by changing CI or a test is for a person to allow. */
export function willPush(job: Job): boolean {
  const { proposal } = job;
  if (!proposal?.keptGreenBy || !isFollowed(job) || !isBehind(job) || !isFinished(job)) return false;
  const { checks, work } = job.workspace;
  return (
    !blocksMerge(checks) && !work?.secrets?.length && warningsOf(job).every((one) => proposal.warned.includes(one))
  );
}

export function warningsOf(job: Job): string[] {
  const warnings = job.workspace.work?.warnings ?? [];
  return warnings.flatMap(({ kind, paths, tests = [] }) => [...paths, ...tests].map((name) => `${kind} ${name}`));
}

export function proposalView(
  job: Job,
  { state, number, base, branch, revertUrl, keptGreenBy }: Proposal,
): ProposalView {
  const keptGreen = keptGreenBy !== undefined;
  return { state, number, base, branch, revertUrl, isBehind: isBehind(job), keptGreen, willPush: willPush(job) };
}
