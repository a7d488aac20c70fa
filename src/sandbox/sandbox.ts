import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { DeputyError, messageOf } from '../core/errors.ts';
import { type DeputyPaths, isInside } from '../core/paths.ts';
import type { CommandOptions, CommandResult, Limits, PermitHost, RunCommand, Sandbox, View } from '../core/sandbox.ts';
import { inBackground } from './background.ts';
import { furnishings, ownVariables, withoutModelKeys } from './home.ts';
import { HostQuestions, openToCommands } from './hosts.ts';
import { watchLimits } from './limits.ts';
import { type Blueprint, type Machine, OWN_FOLDERS, startMachine } from './machine.ts';
import { removeTree } from './remove-tree.ts';
import { viewOf } from './view.ts';

export interface SandboxSettings {
  /** The allowlisted variables. Commands get them all, but for the model keys. */
  env: Record<string, string>;
  readable: string[];
  projectRoots: string[];
  allowedHosts: string[];
  forwardPorts: number[];
  limits: Limits;
}

export interface SandboxOptions {
  /** The checkout that commands work in. */
  folder: string;
  /** For package managers. It outlasts the sandbox. */
  cache: string;
  /** More that commands may read. It is asked for at each start. */
  readable?(): Promise<string[]>;
  /** The folder of the job's counter, if `readable` shows one. Its programs come first on PATH. */
  counter?: string;
  contained: boolean;
  /** Names its processes, for `reap`. */
  marker: string;
  paths: DeputyPaths;
  /** Asked for before each command. What is readable changes at the next start. */
  settings(): SandboxSettings;
}

/** Holds the own folder of each sandbox. What is in it when no runner lives is left over from a crash. */
export function ownFolders(paths: DeputyPaths): string {
  return join(realpathSync(paths.home), 'tmp');
}

export function openSandbox(options: SandboxOptions): Sandbox {
  return new LastingSandbox(options);
}

class LastingSandbox implements Sandbox {
  readonly contained: boolean;
  readonly own: string;
  readonly cache: string;
  readonly #options: SandboxOptions;
  readonly #hosts = new HostQuestions();
  readonly #preparations: ((run: RunCommand) => Promise<void>)[] = [];
  #lives = 0;
  #overrun = new AbortController();
  #view: View | undefined;
  #machine: Machine | undefined;
  /** Starts and ends take turns. */
  #last: Promise<unknown> = Promise.resolve();

  constructor(options: SandboxOptions) {
    this.#options = options;
    this.contained = options.contained;
    this.cache = options.cache;
    // Short, since the path of a socket in it may have only about 100 bytes.
    this.own = join(ownFolders(options.paths), randomBytes(4).toString('hex'));
  }

  get overrun(): AbortSignal {
    return this.#overrun.signal;
  }

  get life(): string {
    return `${basename(this.own)}-${this.#lives + (this.#machine?.isFit() === false ? 1 : 0)}`;
  }

  get isRunning(): boolean {
    return this.#machine?.shell.isAlive ?? false;
  }

  readonly run: RunCommand = async (command, options = {}) => {
    const machine = await this.#inTurn(() => this.#started());
    const { overrun } = this;
    const result = await this.#runIn(machine, this.contained, command, options);
    if (machine.shell.isAlive || result.exitCode !== null) return result;
    const note = `\n[${overrun.aborted ? messageOf(overrun.reason) : 'The sandbox ended while this command ran.'}]\n`;
    options.onOutput?.(Buffer.from(note));
    return { ...result, output: result.output + note };
  };

  readonly runOutside: RunCommand = async (command, options = {}) => {
    const machine = await startMachine(this.#blueprint());
    return this.#runIn(machine, false, command, options).finally(() => machine.shell.end());
  };

  background(command: string, options?: CommandOptions): Promise<{ pid: number; log: string }> {
    return inBackground(this.run, command, options);
  }

  whenStarted(prepare: (run: RunCommand) => Promise<void>): void {
    this.#preparations.push(prepare);
  }

  answerHosts(permit: PermitHost): () => void {
    return this.#hosts.add(permit);
  }

  onDisk(path: string): string {
    const rest = /^(?:\/var)?\/tmp(\/.*|$)/.exec(path)?.[1];
    if (rest === undefined || !this.contained || process.platform !== 'linux') return path;
    const { paths, folder, settings } = this.#options;
    const { env, projectRoots } = settings();
    const machines = [folder, paths.home, homeOf(env), ...projectRoots, ...(this.#view?.readable ?? [])];
    if (machines.some((one) => isInside(path, one))) return path;
    const own = join(this.own, 'tmp', rest);
    // A file that only the machine has is the machine's, and so a question for the gate.
    return existsSync(path) && !existsSync(own) ? path : own;
  }

  async shown(): Promise<View> {
    this.#view ??= await this.#look();
    return this.#view;
  }

  async close(): Promise<void> {
    // Its preparations may be waiting for a command.
    void this.#machine?.shell.end();
    await this.#inTurn(async () => {
      await this.#end();
      await removeTree(this.own);
      this.#overrun = new AbortController();
    });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  async #end(): Promise<void> {
    if (!this.#machine) return;
    await this.#machine.shell.end();
    // The next start mounts into it, and would follow a link that the agent left there.
    await removeTree(join(this.own, 'tmp'));
    [this.#machine, this.#view] = [undefined, undefined];
    this.#lives++;
  }

  async #started(): Promise<Machine> {
    this.overrun.throwIfAborted();
    if (this.#machine?.isFit()) return this.#machine;
    await this.#end();
    const machine = await this.#start().catch((error) => {
      if (error instanceof DeputyError) throw error;
      const message = `Deputy's sandbox could not start, so nothing ran. Run \`deputy doctor\`. ${messageOf(error)}`;
      throw new DeputyError('unavailable', message, { cause: error });
    });
    this.#machine = machine;
    void this.#watch(machine).catch(() => machine.shell.end());
    try {
      const run: RunCommand = (command, options = {}) => this.#runIn(machine, this.contained, command, options);
      for (const prepare of this.#preparations) await prepare(run);
    } catch (error) {
      await this.#end();
      throw error;
    }
    return machine;
  }

  async #start(): Promise<Machine> {
    const blueprint = this.#blueprint();
    if (!this.contained) return startMachine(blueprint);
    const { cache, paths, counter, settings } = this.#options;
    const { env, limits } = settings();
    const [view, home] = [await this.#look(), homeOf(env)];
    this.#view = view;
    const hosts = {
      allowed: () => openToCommands(settings(), home).hosts,
      permit: (host: string) => this.#hosts.permit(host),
    };
    const items = await furnishings({ view, home, own: this.own, cache, env });
    return startMachine({ ...blueprint, walls: { view, furnishings: items, hosts, limits, paths, counter } });
  }

  #blueprint(): Blueprint {
    const { folder, marker, settings } = this.#options;
    this.#makeFolders();
    return { folder, marker, own: this.own, env: settings().env };
  }

  #makeFolders(): string[] {
    const folders = [this.#options.cache, ...OWN_FOLDERS.map((name) => join(this.own, name))];
    for (const folder of folders) mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folders;
  }

  async #look(): Promise<View> {
    const { folder, paths, settings } = this.#options;
    const { env, projectRoots, readable } = settings();
    const all = [...readable, ...((await this.#options.readable?.()) ?? [])];
    const writable = this.#makeFolders();
    return viewOf({ folder, writable, readable: all, projectRoots, home: homeOf(env), env, paths });
  }

  async #watch({ shell }: Machine): Promise<void> {
    const { folder, cache, settings } = this.#options;
    const overrun = this.#overrun;
    const cause = await watchLimits({
      pid: shell.pid ?? 0,
      hasOwnProcesses: this.contained && process.platform === 'linux',
      folders: [folder, this.own, cache],
      limits: () => settings().limits,
      isAlive: () => shell.isAlive,
    });
    if (!cause) return;
    overrun.abort(new DeputyError('refused', cause));
    await shell.end();
  }

  #runIn(machine: Machine, isInside: boolean, script: string, options: CommandOptions): Promise<CommandResult> {
    const { folder, cache, counter } = this.#options;
    const settings = this.#options.settings();
    const own = isInside && ownVariables(settings.env, this.own, cache, counter);
    const env = { ...withoutModelKeys(settings.env), ...own, ...options.env };
    const hasOwnLoopback = isInside && process.platform === 'linux';
    const ports = hasOwnLoopback ? openToCommands(settings, homeOf(settings.env)).ports : [];
    return machine.shell.run({ bash: machine.bash, script, cwd: options.cwd ?? folder, env, ports }, options);
  }
}

function homeOf(env: Record<string, string>): string {
  const home = env.HOME ?? homedir();
  return existsSync(home) ? realpathSync(home) : home;
}
