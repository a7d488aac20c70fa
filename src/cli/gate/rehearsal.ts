import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { claudeAction } from '../../agents/claude/action.ts';
import type { Scope, Verdict } from '../../core/action.ts';
import type { Config } from '../../core/config.ts';
import { type DeputyPaths, expandHome } from '../../core/paths.ts';
import { createPolicy, type Policy } from '../../policy/classify.ts';
import type { Place } from '../../policy/place.ts';
import { type Entry, placeOnDisk } from '../../process/place.ts';
import { SKILLS, SYSTEM } from '../../sandbox/view.ts';

/** Where a call was made. None of the folders need exist. */
export interface Site {
  /** `sandbox` is a sandboxed job. */
  scope: Scope | 'sandbox';
  workspace: string;
  home: string;
  /** By default the workspace's own. */
  remote?: string;
}

export interface ToolCall {
  tool: string;
  input: Record<string, unknown>;
  cwd?: string;
}

/** A call may come from either kind of machine. A Mac's /tmp and /var are only links. */
const SHOWN = [...SYSTEM.linux, ...SYSTEM.darwin].filter((path) => path !== '/tmp' && path !== '/var');
/** The temp of the machine that made the call stands for a job's own. */
const TEMP = ['/tmp', '/private/tmp', '/var/tmp', '/var/folders', '/private/var/folders'];
/** Keeps the memory of a long file flat. */
const MOST_REMEMBERED = 50_000;

/** Judges calls as a job would, with the user's own rules, and runs none of them. */
export class Rehearsal {
  readonly #paths: DeputyPaths;
  readonly #config: Config;
  readonly #policy: Policy;
  readonly #places = new Map<string, Place>();
  readonly #seen = new Map<string, Entry>();

  constructor(paths: DeputyPaths, config: Config) {
    this.#paths = paths;
    this.#config = config;
    this.#policy = createPolicy(config.gate.rules);
  }

  judge({ tool, input, cwd = '.' }: ToolCall, site: Site, subagents?: ReadonlySet<string>): Verdict {
    for (const memory of [this.#places, this.#seen]) if (memory.size > MOST_REMEMBERED) memory.clear();
    const key = `${site.scope} ${site.workspace}\0${site.home}\0${site.remote}`;
    const place = this.#places.get(key) ?? this.#placeOf(site);
    this.#places.set(key, place);
    const { workspace } = place;
    const start = cwd === '.' ? workspace : place.realpath(resolve(workspace, expandHome(cwd, site.home)));
    const contained = place.sandbox !== undefined;
    return this.#policy.classify(claudeAction(tool, input, { workspace, cwd: start, contained, subagents }), place);
  }

  /** Where a plain command would run under the user's settings. */
  scopeOfCommands(scope: Scope): Site['scope'] {
    return scope === 'job' && this.#config.sandbox.mode !== 'off' ? 'sandbox' : scope;
  }

  #placeOf({ scope, home, ...site }: Site): Place {
    const workspace = resolve(expandHome(site.workspace, home));
    const own = [`projects/${workspace.replace(/[^a-zA-Z0-9]/g, '-')}`, ...SKILLS];
    const sandbox = () => ({
      visible: [...SHOWN, ...own.map((name) => join(home, '.claude', name))],
      own: [...TEMP, tmpdir()],
      remote: site.remote ?? remoteOf(workspace),
    });
    return placeOnDisk({
      scope: scope === 'host' ? 'host' : 'job',
      workspace,
      home,
      paths: this.#paths,
      allowedHosts: this.#config.sandbox.allowedHosts,
      sandbox: scope === 'sandbox' ? sandbox() : undefined,
      seen: this.#seen,
    });
  }
}

function remoteOf(workspace: string): string | undefined {
  if (!existsSync(join(workspace, '.git'))) return undefined;
  try {
    const args = ['-C', workspace, 'config', 'remote.origin.url'];
    return execFileSync('git', args, { encoding: 'utf8', stdio: 'pipe' }).trim();
  } catch {
    return undefined;
  }
}
