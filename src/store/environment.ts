import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { DeputyPaths } from '../core/paths.ts';
import { withoutSessionMarkers } from '../core/session-markers.ts';
import { replaceFileSync } from '../process/replace-file.ts';

type Environment = Record<string, string | undefined>;

/** Null records that the variable was unset. */
type Saved = Record<string, string | null>;

const fileOf = (paths: DeputyPaths): string => join(paths.state, 'environment.json');

/** Records the terminal's values, so that PATH and billing do not depend on which client starts the runner. */
export function saveEnvironment(paths: DeputyPaths, allowlist: string[], env: Environment): void {
  const saved: Saved = Object.fromEntries(allowlist.map((name) => [name, env[name] ?? null]));
  replaceFileSync(fileOf(paths), JSON.stringify(saved, null, 2));
}

export function savedEnvironment(paths: DeputyPaths): Saved {
  return existsSync(fileOf(paths)) ? (JSON.parse(readFileSync(fileOf(paths), 'utf8')) as Saved) : {};
}

/** All that an agent inherits: the allowlisted names, as saved, or from `env` where a name was never saved. */
export function agentEnvironment(paths: DeputyPaths, allowlist: string[], env: Environment): Record<string, string> {
  const values = withoutSessionMarkers({ ...env, ...savedEnvironment(paths) });
  return Object.fromEntries(
    allowlist.flatMap((name) => {
      const value = values[name];
      return typeof value === 'string' ? [[name, value]] : [];
    }),
  );
}
