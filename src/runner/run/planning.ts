import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import type { Plan } from '../../checks/plan/check.ts';
import { type CheckSettings, planOf } from '../../checks/plan/plan.ts';
import { Tree } from '../../checks/tree.ts';
import type { ProjectSettings } from '../../core/config.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import type { Project, StartingPoint } from '../../core/work.ts';
import { locate } from '../../process/search-path.ts';
import { removeTree } from '../../sandbox/remove-tree.ts';
import { findStart } from '../../workspace/create.ts';
import { refreshMirror } from '../../workspace/mirror.ts';
import { ownerGit, type Workspace } from '../../workspace/workspace.ts';
import { projectSettings } from '../projects.ts';
import type { SettingsFile } from '../settings.ts';

/** The plan that a job would get if it started on the project now. */
export async function planFor(
  { settings, paths }: { settings: SettingsFile; paths: DeputyPaths },
  project: Project,
): Promise<Plan> {
  const scratch = await mkdtemp(join(paths.state, 'plan-'));
  const [mirror, shadow] = [join(scratch, 'mirror'), join(scratch, 'shadow')];
  const folders = { clone: scratch, private: scratch, kept: scratch, shadow };
  const workspace: Workspace = {
    ...folders,
    branch: 'plan',
    project: project.url ? { ...project, path: mirror } : project,
  };
  try {
    if (project.url) await refreshMirror(workspace);
    const start = await findStart(workspace);
    const tree = await Tree.of(ownerGit(workspace, start), start.commit);
    return await planOf(
      tree,
      checkSettings(projectSettings(settings.current().config, project), start),
      programsOf(settings),
    );
  } finally {
    await removeTree(scratch);
  }
}

export function checkSettings(
  { install, check, checks, services = {} }: ProjectSettings,
  start: Pick<StartingPoint, 'subfolder'>,
): CheckSettings {
  return { install, check, checks, hasServices: Object.keys(services).length > 0, subfolder: start.subfolder };
}

export function programsOf(settings: SettingsFile): (program: string) => boolean {
  const { env } = settings.lastGood();
  return (program) => locate(program, env) !== undefined;
}
