import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type DeputyPaths, isInside } from '../core/paths.ts';
import type { CommandOptions, Limits, View } from '../core/sandbox.ts';
import { furnishings, ownVariables, withoutModelKeys } from './home.ts';
import { openToCommands } from './hosts.ts';
import type { Command } from './inside.ts';
import { type Blueprint, OWN_FOLDERS } from './machine.ts';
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

/** What one sandbox is made of, worked out from the settings as they stand. */
export class Layout {
  readonly own: string;
  readonly #options: SandboxOptions;
  #view: View | undefined;

  constructor(options: SandboxOptions) {
    this.#options = options;
    // Short, since the path of a socket in it may have only about 100 bytes.
    this.own = join(ownFolders(options.paths), randomBytes(4).toString('hex'));
  }

  /** As at the last start. */
  async view(): Promise<View> {
    return this.#view ?? this.#look();
  }

  /** For a machine with no walls. */
  open(): Blueprint {
    const { folder, marker, settings } = this.#options;
    this.#makeFolders();
    return { folder, marker, own: this.own, env: settings().env };
  }

  async walled(permit: (host: string) => Promise<boolean>): Promise<Blueprint> {
    const { cache, paths, counter, settings } = this.#options;
    const { env, limits } = settings();
    const [view, home] = [await this.#look(), homeOf(env)];
    const hosts = { allowed: () => openToCommands(settings(), home).hosts, permit };
    const items = await furnishings({ view, home, own: this.own, cache, env });
    return { ...this.open(), walls: { view, furnishings: items, hosts, limits, paths, counter } };
  }

  command(script: string, isWalled: boolean, options: CommandOptions): Omit<Command, 'bash'> {
    const { folder, cache, counter } = this.#options;
    const settings = this.#options.settings();
    const own = isWalled && ownVariables(settings.env, this.own, cache, counter);
    const env = { ...withoutModelKeys(settings.env), ...own, ...options.env };
    const hasOwnLoopback = isWalled && process.platform === 'linux';
    const ports = hasOwnLoopback ? openToCommands(settings, homeOf(settings.env)).ports : [];
    return { script, cwd: options.cwd ?? folder, env, ports };
  }

  onDisk(path: string): string {
    const { paths, folder, contained, settings } = this.#options;
    const rest = /^(?:\/var)?\/tmp(\/.*|$)/.exec(path)?.[1];
    if (rest === undefined || !contained || process.platform !== 'linux') return path;
    const { env, projectRoots } = settings();
    const owners = [folder, paths.home, homeOf(env), ...projectRoots, ...(this.#view?.readable ?? [])];
    if (owners.some((one) => isInside(path, one))) return path;
    const own = join(this.own, 'tmp', rest);
    // A file that only the machine has is the machine's, and so a question for the gate.
    return existsSync(path) && !existsSync(own) ? path : own;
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
    this.#view = viewOf({ folder, writable, readable: all, projectRoots, home: homeOf(env), env, paths });
    return this.#view;
  }
}

function homeOf(env: Record<string, string>): string {
  const home = env.HOME ?? homedir();
  return existsSync(home) ? realpathSync(home) : home;
}
