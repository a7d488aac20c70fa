import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Turn } from '../../core/agent.ts';
import { replaceFileSync } from '../../process/replace-file.ts';

/** Claude Code renews its lock while it holds it, and takes one this old for a dead program's. */
const STALE_LOCK_MS = 10_000;

interface ClaudeState {
  projects?: Record<string, { hasTrustDialogAccepted?: boolean; lastCost?: number }>;
}

/** Marks the turn's folders as trusted in Claude Code's own records, so that it does not ask. */
export function markTrusted({ cwd, profile, env }: Turn): Promise<void> {
  return editState(env, (state) => {
    state.projects ??= {};
    for (const folder of [cwd, profile?.folder ?? cwd]) state.projects[folder] = { hasTrustDialogAccepted: true };
  });
}

/** Removes the marks, with all that Claude Code noted beside them. Returns its last note of the session's cost. */
export function unmarkTrusted({ cwd, profile, env }: Turn): Promise<number | undefined> {
  return editState(env, ({ projects = {} }) => {
    const cost = projects[cwd]?.lastCost;
    for (const folder of [cwd, profile?.folder ?? cwd]) delete projects[folder];
    return cost;
  });
}

/** Under the lock that Claude Code itself takes, since the file also holds the user's own settings. */
async function editState<T>(env: Record<string, string>, edit: (state: ClaudeState) => T): Promise<T> {
  const named = join(env.CLAUDE_CONFIG_DIR ?? env.HOME ?? homedir(), '.claude.json');
  const lock = `${named}.lock`;
  mkdirSync(dirname(named), { recursive: true });
  while (!mkdirSync(lock, { recursive: true })) {
    const age = Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (age > STALE_LOCK_MS) rmSync(lock, { recursive: true, force: true });
    await sleep(20);
  }
  try {
    const file = existsSync(named) ? realpathSync(named) : named;
    const state = existsSync(file) ? parseState(file) : {};
    const result = edit(state);
    replaceFileSync(file, JSON.stringify(state, null, 2));
    return result;
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}

function parseState(file: string): ClaudeState {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as ClaudeState;
  } catch (cause) {
    throw new Error(`${file} cannot be read as JSON. Run Claude Code once, which offers to repair it.`, { cause });
  }
}
