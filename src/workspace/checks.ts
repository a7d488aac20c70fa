import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { tail } from '../core/text.ts';
import type { CheckReport, RunScript, StartingPoint } from '../core/work.ts';
import { checkOut } from './clone.ts';
import { detectChecks } from './detect-checks.ts';
import type { Checks } from './project-files.ts';
import { copyIncluded, runSetupScript } from './setup.ts';
import { countTests, withoutProgress } from './test-counts.ts';
import { ownerGit, type Workspace } from './workspace.ts';

const KEPT_OUTPUT = 8000;

/**
 * Runs the project's checks on a fresh checkout of the commit. So a pass is about that commit, and not about what else
 * lies in the agent's clone; and what the checks leave behind goes with the checkout.
 */
export async function checkCommit(
  workspace: Workspace,
  start: StartingPoint,
  commit: string,
  configured: Checks,
  run: RunScript,
  canRun: (program: string) => boolean,
): Promise<CheckReport> {
  const owner = ownerGit(workspace, start);
  const [atStart, now] = await Promise.all([
    detectChecks(owner, start.commit, canRun),
    detectChecks(owner, commit, canRun),
  ]);
  // The starting point chooses the check, so that no change can do away with it. A change may bring the first one.
  const check = configured.check ?? atStart.check ?? now.check;
  if (!check) return { status: 'none' };

  const folder = join(dirname(workspace.clone), 'check');
  try {
    await checkOut(owner, folder, workspace.branch, commit);
    await copyIncluded(workspace, start, folder);
    let last = await runSetupScript(workspace, folder, run);
    for (const command of [configured.install ?? now.install, check]) {
      if (command && (!last || last.exitCode === 0)) last = { ...(await run(command, folder)), command };
    }
    const { command = check, exitCode = null, timedOut = false, output = '' } = last ?? {};
    const status = exitCode === 0 ? 'passed' : 'failed';
    const tests = command === check ? countTests(output) : { unprepared: true as const };
    return {
      status,
      command,
      commit,
      exitCode,
      timedOut,
      output: tail(withoutProgress(output), KEPT_OUTPUT),
      ...tests,
    };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
