import { DeputyError, messageOf } from '../../core/errors.ts';
import type { JobView } from '../../core/job.ts';
import type { OutwardAct } from '../../core/outward.ts';
import { MaybeDone, perform } from '../../forge/perform.ts';
import { type Remote, remoteOf } from '../../forge/remote.ts';
import { ownerGit } from '../../workspace/workspace.ts';
import { startOf } from '../job/parts.ts';
import { viewOf } from '../job/view.ts';
import { followSent } from './pull-request.ts';
import type { PushNeeds } from './push.ts';
import { commitToPush } from './pushed-commit.ts';
import type { Asker } from './results.ts';
import { maskPrivate } from './secrets.ts';

/**
 * Does what the job's agent noted, in order, up to the first act that fails. `seen` is the last act on the card
 * that was pressed, so that an old card sends nothing that it did not show.
 */
export function send(needs: PushNeeds, id: string, asker: Asker, seen = Infinity): Promise<JobView> {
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
    const ready = await Array.fromAsync(waiting, async ({ number, act }) => ({
      number,
      act: act.kind === 'push' ? { ...act, commit: await commitToPush(needs, job, remote, act.commit) } : act,
    }));
    for (const { number, act } of ready) {
      // A second push of one commit changes nothing, so it may be tried again after a crash.
      if (act.kind !== 'push') await jobs.apply(id, { type: 'sending', number });
      const outcome = await store.redact(await attempt(remote, await maskPrivate(needs, job, act)));
      await jobs.apply(id, { type: 'tried', outcome: { number, ...outcome }, by: asker.by });
      if (outcome.state !== 'sent') break;
      if (outcome.url) await followSent(needs, await jobs.get(id), outcome.url, asker.by).catch(console.error);
    }
    return asker.commit(async () => viewOf(store, await jobs.get(id)));
  });
}

async function attempt(remote: Remote, act: OutwardAct) {
  try {
    return { state: 'sent', url: await perform(remote, act) } as const;
  } catch (error) {
    return { state: error instanceof MaybeDone ? 'failed' : 'noted', problem: messageOf(error) } as const;
  }
}
