import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DeputyError } from '../core/errors.ts';
import type { Project, StartingPoint } from '../core/work.ts';
import { SANDBOX_STAND_INS } from './clone.ts';
import { Git } from './git.ts';

/** The folders of one job. Callers hold the project's lock around whatever changes the owner's repository. */
export interface Workspace {
  project: Project;
  branch: string;
  /** Where the agent works. Everything in it, `.git` too, may be the agent's writing. */
  clone: string;
  /** Deputy's records of the job, out of the agent's sight. */
  private: string;
  /** Stands in for `.git` when the project is a plain folder. */
  shadow: string;
  /** Files that belong to the result even where git ignores them. */
  deliverables?: string[];
}

export function ownerGit({ project, shadow }: Workspace, { kind }: Pick<StartingPoint, 'kind'>): Git {
  return new Git(kind === 'folder' ? shadow : join(project.path, '.git'), project.path);
}

/** A sandbox that starts in a deleted clone makes the folder again, with only its stand-ins in it. */
export function cloneExists({ clone }: Pick<Workspace, 'clone'>): boolean {
  return existsSync(clone) && readdirSync(clone).some((name) => !SANDBOX_STAND_INS.includes(name));
}

export function branchRef({ branch }: Workspace): string {
  return `refs/heads/${branch}`;
}

export async function branchHead(workspace: Workspace, owner: Git): Promise<string> {
  const head = await owner.resolve(branchRef(workspace));
  if (head) return head;
  throw new DeputyError('not-found', `The branch ${workspace.branch} is no longer in ${workspace.project.path}.`);
}

/** A submodule is handled as a project of its own, with a branch of the same name. */
export function submoduleOf(workspace: Workspace, path: string): Workspace {
  return {
    ...workspace,
    project: { name: path, path: join(workspace.project.path, path) },
    clone: join(workspace.clone, path),
    private: join(workspace.private, 'submodules', encodeURIComponent(path)),
  };
}

/** The newer commit of the target that the agent was last asked to merge in. */
export function offeredRef({ branch }: Workspace): string {
  return `refs/deputy/offered/${branch}`;
}
