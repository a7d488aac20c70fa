import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DeputyError } from '../core/errors.ts';
import type { Project, StartingPoint } from '../core/work.ts';
import { repositoryAround } from './around.ts';
import type { Git } from './git.ts';
import { OwnerGit } from './owner.ts';

/** The folders of one job. Callers hold the project's lock around whatever changes the owner's repository. */
export interface Workspace {
  project: Project;
  branch: string;
  /** Where the agent works. Everything in it, `.git` too, may be the agent's writing. */
  clone: string;
  /** Deputy's records of the job, out of the agent's sight. */
  private: string;
  /** Where a new `.git` is made, if not beside the clone: a submodule's clone lies within the agent's reach. */
  staging?: string;
  /** Stands in for `.git` when the project is a plain folder. */
  shadow: string;
  /** Keeps what the agent left that is no part of the result. It outlasts the clone. */
  kept: string;
  /** Whether agents and checks get to see encrypted files decrypted. */
  decrypt?: boolean;
  /** For a commit of what the agent left uncommitted. */
  subject?: string;
  /** Files that belong to the result even where git ignores them. */
  deliverables?: string[];
}

/** The project may be one package of a larger repository. Then this, and the clone, are the whole of that. */
export function ownerGit({ project, shadow, decrypt }: Workspace, { kind }: Pick<StartingPoint, 'kind'>): OwnerGit {
  if (kind === 'folder') return new OwnerGit(shadow, project.path);
  const top = (!project.url && existsSync(project.path) && repositoryAround(project.path)) || project.path;
  return new OwnerGit(join(top, '.git'), top, decrypt);
}

/** A sandbox that starts in a deleted clone makes the folder again, empty. */
export function cloneExists({ clone }: Pick<Workspace, 'clone'>): boolean {
  return existsSync(clone) && readdirSync(clone).length > 0;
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
export function submoduleOf(workspace: Workspace, owner: Git, path: string): Workspace {
  return {
    ...workspace,
    project: { name: path, path: join(owner.tree, path) },
    kept: join(workspace.kept, path),
    clone: join(workspace.clone, path),
    staging: workspace.staging ?? dirname(workspace.clone),
    private: join(workspace.private, 'submodules', encodeURIComponent(path)),
  };
}

/** The newer commit of the target that the agent was last asked to merge in. */
export function offeredRef({ branch }: Workspace): string {
  return `refs/deputy/offered/${branch}`;
}
