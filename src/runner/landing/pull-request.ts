import { openPullRequest } from '../../workspace/pull-request.ts';
import { startOf, taskOf } from '../job/parts.ts';
import { pullRequestBody, titleOf } from './pull-request-text.ts';
import { type Announced, type Asker, announce, evidenceRoot, type LandingNeeds, withResult } from './results.ts';

export function propose(needs: LandingNeeds, id: string, asker: Asker): Promise<Announced> {
  return withResult(needs, id, 'pr', async (job) => {
    const start = startOf(job);
    const target = taskOf(job).method.brief?.shipsInto ?? start.target;
    const text = { title: titleOf(job), body: pullRequestBody(job, await evidenceRoot(needs, id)) };
    const url = await openPullRequest(needs.workspaces.of(job), { ...start, target }, text);
    return announce(needs, id, asker, { type: 'proposed', url, by: asker.by });
  });
}
