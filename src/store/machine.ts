import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';

/** The file's content, which `make` gives the first time. Call it holding the runner's lock. */
export function madeOnce(file: string, make: () => Buffer | string): Buffer {
  if (!existsSync(file)) {
    writeFileSync(`${file}.new`, make(), { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
  }
  return readFileSync(file);
}

/** What a fleet calls this installation. It outlives a change of the host's name, and no two homes share it. */
export function machineName(stateFolder: string): string {
  return String(madeOnce(join(stateFolder, 'machine'), () => `${hostname()}-${randomBytes(3).toString('hex')}`));
}
