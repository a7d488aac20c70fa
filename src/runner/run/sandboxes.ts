import { homedir } from 'node:os';
import type { Containment } from '../../core/agent.ts';
import { DeputyError } from '../../core/errors.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import type { RunScript } from '../../core/work.ts';
import { containmentFor } from '../../process/containment.ts';
import { reap } from '../../process/reap.ts';
import { scriptRunner } from '../../process/script.ts';
import type { Store } from '../../store/store.ts';
import { cloneExists } from '../../workspace/workspace.ts';
import { taskOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { SettingsFile } from '../settings.ts';
import type { JobGate } from './job-gate.ts';
import type { Workspaces } from './workspaces.ts';

interface Needs {
  store: Store;
  settings: SettingsFile;
  paths: DeputyPaths;
  workspaces: Workspaces;
  jobGate: JobGate;
}

/** What holds each job's commands. */
export class Sandboxes {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  containment(job: Job): Containment | undefined {
    if (!taskOf(job).sandboxed) return undefined;
    const { settings, paths, workspaces } = this.#needs;
    const { config, env } = settings.lastGood();
    return containmentFor({
      workspace: workspaces.of(job).clone,
      paths,
      home: env.HOME ?? homedir(),
      env,
      protect: config.projectRoots,
      allowedHosts: config.sandbox.allowedHosts,
      forwardPorts: workspaces.settingsOf(job).forwardPorts,
    });
  }

  /** Runs the project's own set-up and checks, which the agent may have edited, as contained as the agent is. */
  scripts(job: Job, signal: AbortSignal): RunScript {
    const { store, settings, jobGate } = this.#needs;
    const { config, env } = settings.lastGood();
    const run = scriptRunner({
      env,
      containment: this.containment(job),
      timeoutMs: config.jobs.checkTimeoutMinutes * 60_000,
      marker: job.uuid,
      signal,
      permitHost: async (host, waiting) =>
        (await jobGate.permit(job, { kind: 'connect', tool: 'check', input: {}, host }, waiting)).allow,
    });
    return async (command, cwd, extra) => {
      await store.events.append(job.id, { type: 'check.started', command });
      const result = await run(command, cwd, extra);
      // A script that a stop cut short has not failed. One whose folder was deleted has neither failed nor passed.
      signal.throwIfAborted();
      if (!cloneExists({ clone: cwd })) {
        throw new DeputyError('unavailable', `${cwd} was deleted while \`${command}\` ran in it. Try again.`);
      }
      return { ...result, output: await store.redact(result.output) };
    };
  }

  /** Ends every process of the job. It is called whenever a run is over, and may be called twice. */
  async close({ uuid }: Job): Promise<void> {
    await reap(uuid);
  }
}
