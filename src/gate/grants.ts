import type { Approval } from '../core/job.ts';
import type { Project } from '../core/work.ts';
import { projectScope } from '../store/grants.ts';
import type { Store } from '../store/store.ts';

interface Holder {
  /** Under this name it has the grants that a person gave for the rest of a job. */
  grantScope?: string;
  project?: Project;
}

/** Whether a person has already allowed all of `needed`, for the job or for its project. */
export async function isGranted(
  { grants }: Store,
  { grantScope, project }: Holder,
  needed: string[],
): Promise<boolean> {
  const scopes = [grantScope, project && projectScope(project)].filter((scope) => scope !== undefined);
  const given = (await Promise.all(scopes.map((scope) => grants.of(scope)))).flat();
  return needed.every((grant) => given.includes(grant));
}

/** What allowing `offered` for good would have done to the project's earlier questions. */
export async function historyOf(store: Store, project: Project, offered: string[]): Promise<Approval['always']> {
  const given = [...offered, ...(await store.grants.of(projectScope(project)))];
  const settled = (await store.asks.grantableIn(project)).filter(
    ({ grants = [] }) =>
      grants.some((grant) => offered.includes(grant)) && grants.every((grant) => given.includes(grant)),
  );
  const denied = settled.filter(({ decision }) => decision === 'deny').length;
  return { project: project.name, saves: settled.length, denied };
}
