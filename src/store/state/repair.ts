import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { DeputyPaths } from '../../core/paths.ts';
import { createRedactor } from '../../evidence/redact.ts';
import { replaceFileSync } from '../../process/replace-file.ts';
import { ownSigningKeyFile } from '../signing-key.ts';
import { openStore } from '../store.ts';
import { withSideFiles } from './database-file.ts';
import { type Fault, findFaults } from './faults.ts';
import { recordInstallation } from './installation.ts';

/** A new folder's name. It is in `state/`, which agents cannot see. */
export function asideFolder({ state }: DeputyPaths): string {
  return join(state, 'set-aside', new Date().toISOString().replaceAll(':', ''));
}

/** Neither a repair nor a restore deletes anything. */
export function setAside(files: string[], { home }: DeputyPaths, aside: string): void {
  for (const file of files.filter((one) => existsSync(one))) move(file, join(aside, relative(home, file)));
}

export function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
  renameSync(from, to);
}

/** Gives up what is lost, so that a runner starts again. Call it holding the runner's lock. */
export async function repairState(paths: DeputyPaths, url: string | undefined, aside: string): Promise<Fault[]> {
  const faults = findFaults(paths, Boolean(url));
  if (faults.length === 0) return faults;
  for (const { file, stays, content } of faults) {
    if (!stays) setAside(withSideFiles(file), paths, aside);
    if (content) replaceFileSync(file, content);
  }
  ownSigningKeyFile(paths);
  await adoptState(paths, url);
  return faults;
}

/** Makes what a new home would have, and has the database take the files beside it for its own. */
export async function adoptState({ state }: DeputyPaths, url: string | undefined): Promise<void> {
  const store = await openStore(state, createRedactor([]), url);
  await recordInstallation(store, state).finally(() => store.db.close());
}
