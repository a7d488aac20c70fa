import { DeputyError } from '../../core/errors.ts';
import type { Look, Proposal, PullRequestNews } from '../../core/pull-request.ts';
import { startOf } from './parts.ts';
import { isBehind, isFollowed, warningsOf } from './proposal.ts';
import { addRequest, type Change, takeNext } from './queue.ts';
import type { Job, NewRequest } from './state.ts';

type Pushed = Pick<Proposal, 'number' | 'remote' | 'base' | 'from' | 'branch' | 'ref' | 'pushed' | 'holds' | 'wrote'>;

/** What becomes of a job on the code host. */
export const pullRequest = {
  /** `head` is the job's commit now: signing gives the same files another. With `byItself`, no person has spoken. */
  proposed(
    change: Change,
    told: { url: string; pushed: Pushed; head: string; by: string; byItself?: boolean; note?: string },
  ): void {
    const { job, events } = change;
    const { url, pushed, head, by, byItself, note } = told;
    const earlier = job.proposal?.number === pushed.number ? job.proposal : { seen: [], rounds: 0 };
    const asked = !byItself && { rounds: 0, replyIn: job.proposal?.keptGreenBy ? job.proposal.replyIn : undefined };
    const afresh = { isGuest: undefined, looked: undefined, problem: undefined };
    job.proposal = { ...earlier, ...pushed, ...asked, ...afresh, state: 'open', warned: warningsOf(job) };
    job.landing = null;
    if (job.workspace.work) job.workspace.work.head = head;
    events.push({ type: 'job.pull-request', url, by, how: job.pullRequest === url ? 'updated' : undefined, note });
    job.pullRequest = url;
  },

  keepGreen({ job, events }: Change, { on, by }: { on: boolean; by: string }): void {
    const proposal = followed(job);
    proposal.keptGreenBy = on ? by : undefined;
    if (on) Object.assign(proposal, { rounds: 0, isGuest: undefined, looked: undefined });
    events.push({ type: 'job.kept-green', on, by });
  },

  /** `keys` name what is dealt with now. If another runner was first with any of them, nothing happens. */
  heard(change: Change, told: { keys: string[]; news: PullRequestNews; request?: NewRequest }): void {
    const { job, events } = change;
    const { keys, news, request } = told;
    const proposal = followed(job);
    if (keys.some((key) => proposal.seen.includes(key))) return;
    proposal.seen.push(...keys);
    events.push({ type: 'job.pull-request-news', news });
    if (news.held === 'rounds') proposal.keptGreenBy = undefined;
    if (!request) return;
    const { number } = addRequest(job, request);
    proposal.rounds++;
    if (news.comments > 0) proposal.replyIn = number;
    events.push({ type: 'job.followup', text: request.text, by: request.from.name });
    job.busy = null;
    takeNext(change);
  },

  /** The job's branch has what others pushed. `holds` is its commit for that, if it has nothing more. */
  tookIn({ job }: Change, { pushed, holds }: { pushed: string; holds: string }): void {
    Object.assign(followed(job), { pushed, holds });
  },

  looked({ job }: Change, { look, base }: { look?: Look; base: string }): void {
    if (job.proposal) Object.assign(job.proposal, { looked: look, base, problem: undefined });
  },

  replied({ job }: Change, _: object): void {
    if (job.proposal) job.proposal.replyIn = undefined;
  },

  /** With `forGood`, trying again would not help, so Deputy no longer pushes by itself. */
  troubled({ job, events }: Change, { problem, forGood }: { problem: string; forGood?: boolean }): void {
    const proposal = followed(job);
    if (forGood) proposal.keptGreenBy = undefined;
    else if (proposal.problem) return;
    else proposal.problem = problem;
    events.push({ type: 'job.pull-request-problem', problem });
    if (forGood) events.push({ type: 'job.kept-green', on: false, by: 'deputy' });
  },

  /** Work that it was merged without is the job's result from now on. */
  settled({ job, events }: Change, { state, commit }: { state: 'merged' | 'closed'; commit: string }): void {
    const proposal = followed(job);
    const [start, hasMore] = [startOf(job), isBehind(job)];
    Object.assign(proposal, { state, keptGreenBy: undefined });
    if (state === 'closed' || hasMore) events.push({ type: 'job.pull-request-ended', state, isBehind: hasMore });
    if (state === 'closed') return;
    job.lastMerge = { commit, start, proposal };
    if (hasMore) job.workspace.start = { ...start, commit: proposal.holds, undone: undefined };
    else {
      job.landing = { state: 'merged', commit, target: proposal.base };
      events.push({
        type: 'job.merged',
        commit,
        target: proposal.base,
        by: proposal.from.host,
        url: job.pullRequest ?? '',
      });
    }
  },

  revertProposed({ job, events }: Change, { url, by }: { url: string; by: string }): void {
    if (job.proposal) job.proposal.revertUrl = url;
    events.push({ type: 'job.pull-request', url, by, how: 'revert' });
  },

  pushed({ events }: Change, told: { commit: string; target: string; remote: string; by: string }): void {
    events.push({ type: 'job.pushed', commit: told.commit, target: told.target, remote: told.remote, by: told.by });
  },
};

function followed(job: Job): Proposal {
  if (job.proposal && isFollowed(job)) return job.proposal;
  throw new DeputyError('conflict', `#${job.id} has no open pull request. \`deputy pr ${job.id}\` opens one.`);
}
