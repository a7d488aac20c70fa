import { dirname, join } from 'node:path';
import type { CheckSettings } from '../../checks/plan/plan.ts';
import type { FreshCheckout } from '../../checks/verdict.ts';
import type { ProjectSettings } from '../../core/config.ts';
import type { StartingPoint } from '../../core/work.ts';
import { locate } from '../../process/search-path.ts';
import { removeTree } from '../../sandbox/remove-tree.ts';
import { checkOut } from '../../workspace/clone.ts';
import { copyIncluded, runSetupScript } from '../../workspace/setup.ts';
import { ownerGit } from '../../workspace/workspace.ts';
import { startOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { SettingsFile } from '../settings.ts';
import type { CloneNeeds } from './clone.ts';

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

/**
 * Lends `work` a new checkout of the commit, in a sandbox of its own. So a pass is about that commit, and not about
 * what else lies in the agent's clone; and what the checks leave behind goes with the checkout.
 */
export async function inCheckout<T>(
  { workspaces, sandboxes }: CloneNeeds,
  job: Job,
  commit: string,
  signal: AbortSignal,
  work: (fresh: FreshCheckout) => Promise<T>,
): Promise<T> {
  const [workspace, start] = [workspaces.of(job), startOf(job)];
  const path = join(dirname(workspace.clone), 'check');
  try {
    await checkOut(ownerGit(workspace, start), path, workspace.branch, commit);
    return await sandboxes.apart(job, path, (sandbox) => {
      const announced = sandboxes.scripts(job, signal, sandbox);
      const ready: FreshCheckout['ready'] = async (installs) => {
        await copyIncluded(workspace, start, path);
        const setup = await runSetupScript(workspace, path, announced);
        if (setup && setup.exitCode !== 0) return setup;
        for (const { command, folder } of installs) {
          const result = await announced(command, join(path, folder));
          if (result.exitCode !== 0) return { ...result, command };
        }
        return undefined;
      };
      return work({ path, ready, run: sandboxes.quietScripts(job, signal, sandbox) });
    });
  } finally {
    await removeTree(path);
  }
}
