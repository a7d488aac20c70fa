import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DeputyError } from '../../core/errors.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import { savedEnvironment } from '../environment.ts';
import { hasSigned, signingKey, signingKeyFile } from '../signing-key.ts';
import { sqliteFile, vaultKeyFile } from '../store.ts';
import { VAULT_KEY_BYTES } from '../vault.ts';
import { damageIn } from './database-file.ts';
import { digestOf, lastJobInEvidence, readInstallation } from './installation.ts';

// A runner never makes a new file in place of one that its history depends on. Only `deputy repair` does.

export interface Fault {
  file: string;
  /** Follows the file's name: "is missing". */
  problem: string;
  /** What a repair does about it, and at what cost. */
  repair: string;
  /** The file is sound, and stays. */
  stays?: boolean;
  /** What the file held, where the database knows. */
  content?: string;
}

type Known = ReturnType<typeof readInstallation>;

/** Call it before anything opens the store. With `shared`, the store is in Postgres. */
export function assertStateWhole(paths: DeputyPaths, shared: boolean): void {
  const faults = findFaults(paths, shared);
  if (faults.length === 0) return;
  const lines = [
    ...faults.map(({ file, problem }) => `${file} ${problem}.`),
    `Put ${faults.length > 1 ? 'them' : 'it'} back, or restore a backup with \`deputy backup --restore FILE\`.`,
    `With neither, \`deputy repair\` ${faults.map(({ repair }) => repair).join('. It ')}.`,
  ];
  throw new DeputyError('unavailable', lines.join('\n'));
}

export function findFaults(paths: DeputyPaths, shared: boolean): Fault[] {
  const { state } = paths;
  const damage = shared ? undefined : damageIn(sqliteFile(state));
  const known = shared || damage ? undefined : readInstallation(state);
  return [
    shared ? undefined : databaseFault(state, known, damage),
    vaultKeyFault(state, known),
    machineFault(state, known),
    signingKeyFault(paths),
    environmentFault(paths),
  ].filter((fault) => fault !== undefined);
}

function databaseFault(state: string, known: Known, damage?: string): Fault | undefined {
  const file = sqliteFile(state);
  const lastJob = lastJobInEvidence(state);
  const repair = 'starts an empty history: branches and evidence stay, and job numbers go on from the last';
  if (damage) return { file, problem: `is damaged (${damage})`, repair };
  if (!known) {
    // The key is made after the database, unless that is in Postgres.
    const wasUsed = lastJob > 0 || (existsSync(vaultKeyFile(state)) && !existsSync(join(state, 'fleet')));
    return wasUsed ? { file, problem: existsSync(file) ? 'is empty' : 'is missing', repair } : undefined;
  }
  if (known.lastJob >= lastJob) return undefined;
  const problem = `is an older copy: there is evidence of job #${lastJob}, which it has never heard of`;
  return { file, problem, repair: 'goes on with this copy, and job numbers go on from the last', stays: true };
}

function vaultKeyFault(state: string, known: Known): Fault | undefined {
  const file = vaultKeyFile(state);
  const repair = 'makes a new key: earlier jobs can still be read and merged, but take no more work';
  if (!existsSync(file)) return known?.vaultKey || known?.lastJob ? { file, problem: 'is missing', repair } : undefined;
  const key = readFileSync(file);
  if (key.length !== VAULT_KEY_BYTES) {
    return { file, problem: `is damaged (it has ${key.length} bytes, and a key has ${VAULT_KEY_BYTES})`, repair };
  }
  const isOther = known?.vaultKey && known.vaultKey !== digestOf(key);
  return isOther ? { file, problem: 'is not the key that deputy.db was written with', repair } : undefined;
}

function machineFault(state: string, known: Known): Fault | undefined {
  const file = join(state, 'machine');
  const content = known?.machine;
  const repair = content
    ? `writes this machine's name, ${content}, to it again: nothing is lost`
    : 'gives this machine a new name: a fleet then takes it for another machine';
  // It is made before the key.
  if (!existsSync(file)) {
    return content || existsSync(vaultKeyFile(state)) ? { file, problem: 'is missing', repair, content } : undefined;
  }
  const name = readFileSync(file, 'utf8').trim();
  const isSound = content ? name === content : /^[^\p{C}\ufffd]+$/u.test(name);
  return isSound ? undefined : { file, problem: "does not hold this machine's name", repair, content };
}

function signingKeyFault(paths: DeputyPaths): Fault | undefined {
  const file = signingKeyFile(paths);
  const repair = 'makes a new signing key: bundles that were exported verify only with the old public key';
  if (!existsSync(file)) return hasSigned(paths) ? { file, problem: 'is missing', repair } : undefined;
  return fails(() => signingKey(paths)) ? { file, problem: 'is not an Ed25519 key', repair } : undefined;
}

function environmentFault(paths: DeputyPaths): Fault | undefined {
  if (!fails(() => Object.keys(savedEnvironment(paths)))) return undefined;
  const repair = 'sets it aside: run `deputy init` to record your variables again';
  return { file: join(paths.state, 'environment.json'), problem: 'is damaged (it is not JSON)', repair };
}

function fails(read: () => unknown): boolean {
  try {
    read();
    return false;
  } catch {
    return true;
  }
}
