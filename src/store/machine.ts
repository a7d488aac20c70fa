import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { replaceFileSync } from '../process/replace-file.ts';

/** The file's content, which `make` gives the first time. Call it holding the runner's lock. */
export function madeOnce(file: string, make: () => Buffer | string): Buffer {
  if (!existsSync(file)) replaceFileSync(file, make());
  return readFileSync(file);
}

/** What a fleet calls this installation. It outlives a change of the host's name, and no two homes share it. */
export function machineName(stateFolder: string): string {
  const name = madeOnce(join(stateFolder, 'machine'), () => `${hostname()}-${randomBytes(3).toString('hex')}`);
  return String(name).trim();
}
