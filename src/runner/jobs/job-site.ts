import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { type Action, describeAction, type Permit } from '../../core/action.ts';
import type { Containment } from '../../core/agent.ts';
import type { ProjectSettings } from '../../core/config.ts';
import { DeputyError } from '../../core/errors.ts';
import { isActive } from '../../core/job.ts';
import type { CheckReport, RunScript, StartingPoint } from '../../core/work.ts';
import { excerpt } from '../../gate/excerpt.ts';
import { containmentFor } from '../../process/containment.ts';
import { withLock } from '../../process/lock.ts';
import { placeOnDisk } from '../../process/place.ts';
import { scriptRunner } from '../../process/script.ts';
import { locate } from '../../process/search-path.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { takeCheckpoint } from '../../workspace/checkpoint.ts';
import { checkCommit } from '../../workspace/checks.ts';
import { untilIndexDate } from '../../workspace/index-date.ts';
import { packBranch, unpackBranch } from '../../workspace/mirror.ts';
import { cloneExists, type Workspace } from '../../workspace/workspace.ts';
import { assertAllowed, projectSettings } from '../projects.ts';
import type { Services } from '../services.ts';
import { startOf } from './job-view.ts';
import { mentionedFiles } from './mentions.ts';

/** Where one job works, and what holds it there: its clone, its sandbox and its side of the gate. */
export class JobSite {
  readonly workspace: Workspace;
  readonly project: ProjectSettings;
  readonly #services: Services;
  readonly #job: JobRecord;

  constructor(services: Services, job: JobRecord) {
    const { paths, settings } = services;
    this.#services = services;
    this.#job = job;
    this.project = job.projectSettings ?? projectSettings(settings.lastGood().config, job.project);
    this.workspace = {
      project: job.project.url ? { ...job.project, path: join(paths.work, 'mirrors', projectKey(job)) } : job.project,
      branch: job.branch,
      // Agents report real paths, and the policy compares with them.
      clone: join(realpathSync(paths.home), basename(paths.work), job.uuid, 'repo'),
      private: join(paths.state, 'jobs', job.uuid),
      shadow: join(paths.work, 'shadows', projectKey(job)),
      deliverables: job.brief?.planPath ? [job.brief.planPath] : [],
    };
  }

  get containment(): Containment | undefined {
    if (!this.#job.sandboxed) return undefined;
    const { config, env } = this.#services.settings.lastGood();
    return containmentFor({
      workspace: this.workspace.clone,
      paths: this.#services.paths,
      home: env.HOME ?? homedir(),
      env,
      protect: config.projectRoots,
      allowedHosts: config.sandbox.allowedHosts,
      forwardPorts: this.project.forwardPorts,
    });
  }

  /** Every change to the owner's repository happens under this lock. A person's stop or merge goes ahead of running jobs. */
  locked<T>(work: () => Promise<T>): Promise<T> {
    const urgent = this.#job.stopping || !isActive(this.#job.status);
    return withLock(join(this.#services.paths.state, 'locks', projectKey(this.#job)), work, { urgent });
  }

  /** Throws unless this machine may work on the project now. */
  assertReachable(): void {
    const { store, settings } = this.#services;
    const { id, project, machine } = this.#job;
    if (project.url) return;
    if (machine !== store.machine) {
      throw new DeputyError('conflict', `The project of #${id} is a folder on ${machine}. Do this on that machine.`);
    }
    if (!project.none) assertAllowed(settings.lastGood().config.projectRoots, project.path);
  }

  /** For a project that is a git URL, call this under the lock before using the job's branch. */
  async fetchBranch(): Promise<void> {
    const { project, start, id } = this.#job;
    if (project.url && start) await unpackBranch(this.workspace, start, await this.#services.store.branches.get(id));
  }

  /** And this after changing it, so that every runner can have it. */
  async shareBranch(): Promise<void> {
    const { project, start, id } = this.#job;
    if (project.url && start) await this.#services.store.branches.save(id, await packBranch(this.workspace, start));
  }

  assertClone(): void {
    if (cloneExists(this.workspace)) return;
    throw new DeputyError('unavailable', `The job's clone, ${this.workspace.clone}, was deleted.`);
  }

  async permit(action: Action, signal: AbortSignal, writesOnly?: string[]): Promise<Permit> {
    const { gate, paths, settings, store } = this.#services;
    const { config, policy, env } = settings.lastGood();
    const { id, requester, task, sandboxed } = this.#job;
    // The sandbox asks at each connection. It need not ask about a host that an allowed action has named.
    const named = action.kind === 'connect' ? (await store.jobs.get(id)).hosts : [];
    const allowedHosts = [...config.sandbox.allowedHosts, ...named];
    const home = env.HOME ?? homedir();
    const permit = await gate.permit(
      {
        stream: id,
        job: id,
        requester,
        request: task,
        config: config.gate,
        policy,
        place: placeOnDisk({ scope: 'job', workspace: this.workspace.clone, paths, home, allowedHosts }),
        contained: sandboxed,
        writesOnly,
        beforeRelease: async (released, verdict) => {
          // What failed for these causes would look to the agent like its own fault.
          this.#services.disk.assertRoom();
          this.assertReachable();
          this.assertClone();
          await untilIndexDate(this.workspace.clone);
          if (verdict.tier >= 'L3' && verdict.hosts.length > 0) {
            await store.jobs.update(id, ({ hosts }) => ({ hosts: [...new Set([...hosts, ...verdict.hosts])] }));
          }
          if (verdict.destructive) await this.checkpoint(describeAction(released));
        },
      },
      action,
      signal,
    );
    if (!permit.allow) await this.#services.governance.assertFitForJobs();
    return permit;
  }

  /** Whether the agent may read all that the prompt's `@path`s name, which it would do with no tool call. */
  async permitMentions(prompt: string, signal: AbortSignal): Promise<boolean> {
    const paths = mentionedFiles(
      prompt,
      this.workspace.clone,
      this.#services.settings.lastGood().env.HOME ?? homedir(),
    );
    return (
      paths.length === 0 || (await this.permit({ kind: 'read', tool: '@mention', input: {}, paths }, signal)).allow
    );
  }

  /** Saves the clone's files as they are, so that the user can have them back. */
  async checkpoint(before: string): Promise<void> {
    const { store, redact } = this.#services;
    const job = await store.jobs.update(this.#job.id, ({ checkpoints }) => ({ checkpoints: checkpoints + 1 }));
    const { id, checkpoints } = job;
    // Calls made side by side would share one index.
    const commit = await this.locked(() => takeCheckpoint(this.workspace, startOf(job), checkpoints));
    const event = { checkpoint: checkpoints, commit, before: await excerpt(before, 200, redact) };
    await store.events.append(id, { type: 'checkpoint.taken', ...event });
  }

  check(start: StartingPoint, commit: string, signal: AbortSignal): Promise<CheckReport> {
    const { env } = this.#services.settings.lastGood();
    const canRun = (program: string): boolean => locate(program, env) !== undefined;
    return checkCommit(this.workspace, start, commit, this.project, this.scripts(signal), canRun);
  }

  /** Runs the project's own set-up and checks, which the agent may have edited, as contained as the agent is. */
  scripts(signal: AbortSignal): RunScript {
    const { config, env } = this.#services.settings.lastGood();
    const run = scriptRunner({
      env,
      containment: this.containment,
      timeoutMs: config.jobs.checkTimeoutMinutes * 60_000,
      marker: this.#job.uuid,
      signal,
      permitHost: async (host, waiting) =>
        (await this.permit({ kind: 'connect', tool: 'check', input: {}, host }, waiting)).allow,
    });
    return async (command, cwd, extra) => {
      await this.#services.store.events.append(this.#job.id, { type: 'check.started', command });
      const result = await run(command, cwd, extra);
      // A script that a stop cut short has not failed. One whose folder was deleted has neither failed nor passed.
      signal.throwIfAborted();
      if (!cloneExists({ clone: cwd })) {
        throw new DeputyError('unavailable', `${cwd} was deleted while \`${command}\` ran in it. Try again.`);
      }
      return { ...result, output: await this.#services.redact(result.output) };
    };
  }
}

function projectKey(job: JobRecord): string {
  return createHash('sha256').update(job.project.path).digest('hex').slice(0, 16);
}
