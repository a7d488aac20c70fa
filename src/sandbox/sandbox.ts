import { basename, join } from 'node:path';
import { DeputyError, messageOf } from '../core/errors.ts';
import { oneAtATime } from '../core/one-at-a-time.ts';
import type { CommandOptions, CommandResult, PermitHost, RunCommand, Sandbox, View } from '../core/sandbox.ts';
import { inBackground } from './background.ts';
import { HostQuestions } from './hosts.ts';
import { Layout, type SandboxOptions } from './layout.ts';
import { watchLimits } from './limits.ts';
import { type Machine, startMachine } from './machine.ts';
import { removeTree } from './remove-tree.ts';

export { ownFolders, type SandboxSettings } from './layout.ts';

export function openSandbox(options: SandboxOptions): Sandbox {
  return new LastingSandbox(options);
}

class LastingSandbox implements Sandbox {
  readonly contained: boolean;
  readonly own: string;
  readonly cache: string;
  readonly #options: SandboxOptions;
  readonly #layout: Layout;
  readonly #hosts = new HostQuestions();
  readonly #preparations: ((run: RunCommand) => Promise<void>)[] = [];
  #lives = 0;
  #overrun = new AbortController();
  #machine: Machine | undefined;
  /** Starts and ends take turns. */
  readonly #inTurn = oneAtATime();

  constructor(options: SandboxOptions) {
    this.#options = options;
    this.contained = options.contained;
    this.cache = options.cache;
    this.#layout = new Layout(options);
    this.own = this.#layout.own;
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
    const machine = await startMachine(this.#layout.open());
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
    return this.#layout.onDisk(path);
  }

  shown(): Promise<View> {
    return this.#layout.view();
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

  async #end(): Promise<void> {
    if (!this.#machine) return;
    await this.#machine.shell.end();
    // The next start mounts into it, and would follow a link that the agent left there.
    await removeTree(join(this.own, 'tmp'));
    this.#machine = undefined;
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
    const permit = (host: string): Promise<boolean> => this.#hosts.permit(host);
    return startMachine(this.contained ? await this.#layout.walled(permit) : this.#layout.open());
  }

  async #watch({ shell }: Machine): Promise<void> {
    const { folder, cache, settings } = this.#options;
    const overrun = this.#overrun;
    const cause = await watchLimits({
      pid: shell.pid ?? 0,
      contained: this.contained,
      folders: [folder, this.own, cache],
      limits: () => settings().limits,
      isAlive: () => shell.isAlive,
    });
    if (!cause) return;
    overrun.abort(new DeputyError('refused', cause));
    await shell.end();
  }

  #runIn({ shell, bash }: Machine, isWalled: boolean, script: string, options: CommandOptions): Promise<CommandResult> {
    return shell.run({ bash, ...this.#layout.command(script, isWalled, options) }, options);
  }
}
