import { prepareToPush } from '../../workspace/merge.ts';
import { openPullRequest } from '../../workspace/pull-request.ts';
import { startOf, taskOf } from '../job/parts.ts';
import { pullRequestBody, titleOf } from './pull-request-text.ts';
import { type Announced, type Asker, announce, evidenceRoot, type LandingNeeds, withResult } from './results.ts';
import { clearToPush, maskPrivate } from './secrets.ts';

export function propose(needs: LandingNeeds, id: string, asker: Asker): Promise<Announced> {
  const { workspaces } = needs;
  return withResult(needs, id, 'pr', async (job) => {
    const start = startOf(job);
    const target = taskOf(job).method.brief?.shipsInto ?? start.target;
    const text = { title: titleOf(job), body: pullRequestBody(job, await evidenceRoot(needs, id)) };
    const masked = await maskPrivate(needs, job, text);
    const url = await openPullRequest(workspaces.of(job), { ...start, target }, masked, async (remote) => {
      const head = await workspaces.locked(job, () =>
        prepareToPush(workspaces.of(job), start).finally(() => workspaces.shareBranch(job)),
      );
      return clearToPush(needs, job, remote, { head, title: text.title });
    });
    return announce(needs, id, asker, { type: 'proposed', url, by: asker.by });
  });
}
