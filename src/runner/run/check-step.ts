import { hash } from 'node:crypto';
import { join } from 'node:path';
import { Baselines } from '../../checks/baselines.ts';
import { type Examiner, verdictOn } from '../../checks/verdict.ts';
import { type CheckReport, isRepairable } from '../../core/checks.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import type { Disk } from '../../process/disk.ts';
import { comparisonBase } from '../../workspace/collect.ts';
import { ownerGit } from '../../workspace/workspace.ts';
import { startOf, taskOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import { CheckLog, checkLogFile } from './check-log.ts';
import { inCheckout } from './check-site.ts';
import type { CloneNeeds } from './clone.ts';
import { checkSettings, programsOf } from './planning.ts';

export interface CheckNeeds extends CloneNeeds {
  disk: Disk;
  paths: DeputyPaths;
}

interface CheckOptions {
  /** What the commit is compared with. By default, where the job's own work begins. */
  base?: string;
  /** Also runs the old tests on the new code, and the new tests on the old. */
  withProof?: boolean;
  /** Nothing that was found before counts, as after a change to the machine. */
  afresh?: boolean;
}

/** Saves the job's work and checks it. Null if it changed nothing. */
export async function checkWork(
  needs: CheckNeeds,
  job: Job,
  signal: AbortSignal,
  { evenUnchanged = false, justSaved = false, afresh = false } = {},
): Promise<CheckReport | null> {
  const { jobs, workspaces } = needs;
  const work = (justSaved && job.workspace.work) || (await workspaces.save(job));
  if (work.files.length === 0 && !taskOf(job).method.brief?.shipsInto && !evenUnchanged) return null;
  const earlier = job.workspace.checks;
  // A set-up that failed through no fault of the commit's may work by now.
  const stands = earlier?.status === 'passed' || isRepairable(earlier);
  if (stands && earlier.commit === work.head && !afresh) return earlier;

  const checks = await checkAt(needs, job, work.head, signal, { withProof: true, afresh });
  await jobs.apply(job.id, { type: 'checked', checks });
  return checks;
}

/** The verdict on any commit, such as a merge of the job's result. It is redacted, and its log replaces the last. */
export async function checkAt(
  needs: CheckNeeds,
  job: Job,
  commit: string,
  signal: AbortSignal,
  { base, withProof = false, afresh = false }: CheckOptions = {},
): Promise<CheckReport> {
  const { store, settings, workspaces, disk, paths } = needs;
  const [workspace, start, project] = [workspaces.of(job), startOf(job), workspaces.settingsOf(job)];
  // A port or a service can decide a test, so other settings have other results.
  const key = hash('sha256', JSON.stringify([job.project.path, project, taskOf(job).sandboxed])).slice(0, 16);
  const baselines = new Baselines(join(paths.state, 'baselines'), key);
  using log = new CheckLog(checkLogFile(paths, job.uuid), store.vault);
  const examiner: Examiner = {
    git: ownerGit(workspace, start),
    settings: checkSettings(project, start),
    canRun: programsOf(settings),
    baselines: {
      get: async (...which) => (afresh ? undefined : baselines.get(...which)),
      // A check that ran out of room has not failed.
      set: async (...found) => {
        disk.assertRoom();
        await baselines.set(...found);
      },
    },
    inCheckout: (at, work) => inCheckout(needs, job, at, signal, work),
    announce: async (command) => void (await store.events.append(job.id, { type: 'check.started', command })),
    log: (text) => log.add(text),
  };
  const report = await verdictOn(examiner, base ?? (await comparisonBase(workspace, start, commit)), commit, {
    withProof,
  });
  if (report.status === 'failed') disk.assertRoom();
  return store.redact(report);
}
