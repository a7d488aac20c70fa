import { DeputyError, messageOf } from '../../core/errors.ts';
import type { JobView } from '../../core/job.ts';
import type { OutwardAct } from '../../core/outward.ts';
import { MaybeDone, perform } from '../../forge/perform.ts';
import { type Remote, remoteOf } from '../../forge/remote.ts';
import type { Git } from '../../workspace/git.ts';
import { ownerGit } from '../../workspace/workspace.ts';
import { headOf, startOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import { viewOf } from '../job/view.ts';
import type { Asker, LandingNeeds } from './results.ts';
import { clearToPush, maskPrivate } from './secrets.ts';

/**
 * Does what the job's agent noted, in order, up to the first act that fails. `seen` is the last act on the card
 * that was pressed, so that an old card sends nothing that it did not show.
 */
export function send(needs: LandingNeeds, id: string, asker: Asker, seen = Infinity): Promise<JobView> {
  const { busy, jobs, store, workspaces } = needs;
  return busy.with(id, async (job) => {
    const waiting = job.outward?.filter(({ state }) => state === 'noted') ?? [];
    if (waiting.length === 0) throw new DeputyError('conflict', `#${id} has nothing left to send.`);
    if (waiting.some(({ number }) => number > seen)) {
      throw new DeputyError(
        'conflict',
        `#${id} has noted more since that card, so nothing was sent. Look at it again.`,
      );
    }
    const git = ownerGit(await workspaces.openBranch(job), startOf(job));
    const remote = await remoteOf(git);
    if (!remote) throw new DeputyError('conflict', `${job.project.name} has no remote any more.`);
    for (const { act } of waiting) {
      await assertInResult(git, job, act);
      if (act.kind === 'push') await assertClear(needs, job, remote, act.commit);
    }
    for (const { number, act } of waiting) {
      // A second push of one commit changes nothing, so it may be tried again after a crash.
      if (act.kind !== 'push') await jobs.apply(id, { type: 'sending', number });
      const outcome = await store.redact(await attempt(remote, await maskPrivate(needs, job, act)));
      await jobs.apply(id, { type: 'tried', outcome: { number, ...outcome }, by: asker.by });
      if (outcome.state !== 'sent') break;
    }
    return asker.commit(async () => viewOf(store, await jobs.get(id)));
  });
}

/** Only the result can be read with Diff. */
async function assertInResult(git: Git, job: Job, act: OutwardAct): Promise<void> {
  if (act.kind !== 'push') return;
  if ((await git.resolve(`${act.commit}^{commit}`)) && (await git.isAncestor(act.commit, headOf(job)))) return;
  throw new DeputyError(
    'conflict',
    `The commit that #${job.id} would push to ${act.branch} is no part of its result, so nothing was sent. Reply "push again".`,
  );
}

async function assertClear(needs: LandingNeeds, job: Job, remote: Remote, commit: string): Promise<void> {
  const { head } = await clearToPush(needs, job, remote.name, { head: commit, title: `#${job.id}` });
  if (head === commit) return;
  const fix = 'PR pushes its changes alone.';
  throw new DeputyError('conflict', `#${job.id} rests on history that was rewritten, so nothing was sent. ${fix}`);
}

async function attempt(remote: Remote, act: OutwardAct) {
  try {
    return { state: 'sent', url: await perform(remote, act) } as const;
  } catch (error) {
    return { state: error instanceof MaybeDone ? 'failed' : 'noted', problem: messageOf(error) } as const;
  }
}
