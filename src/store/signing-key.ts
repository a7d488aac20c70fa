import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DeputyError, messageOf } from '../core/errors.ts';
import type { DeputyPaths } from '../core/paths.ts';
import { readText } from './config-file.ts';

const KEY_FILE = 'signing.key';

/** A machine that has joined a fleet signs with the fleet's key. */
export function signingKeyFile({ state }: DeputyPaths): string {
  const shared = join(state, 'fleet', KEY_FILE);
  return existsSync(shared) ? shared : join(state, KEY_FILE);
}

/** The key that this machine would give a new fleet, made if need be. */
export function ownSigningKeyFile(paths: Pick<DeputyPaths, 'state'>): string {
  const file = join(paths.state, KEY_FILE);
  if (!existsSync(file)) create(paths, file);
  return file;
}

/** This installation's Ed25519 key, made on first use. A lost one is never replaced in silence. */
export function signingKey(paths: DeputyPaths): KeyObject {
  const file = signingKeyFile(paths);
  if (!existsSync(file) && !hasSigned(paths)) create(paths, file);
  try {
    const key = createPrivateKey(readFileSync(file));
    if (key.asymmetricKeyType !== 'ed25519') throw new Error('it is not an Ed25519 key');
    return key;
  } catch (error) {
    const fix = 'Put it back, or run `deputy repair` to get a new one.';
    throw new DeputyError('unavailable', `Cannot use the signing key ${file}: ${messageOf(error)}. ${fix}`);
  }
}

/** Whether a bundle was ever signed here. */
export function hasSigned({ state }: DeputyPaths): boolean {
  return existsSync(join(state, 'evidence'));
}

/** The key to verify with: the one given, as a file or as PEM text, or else this installation's if it has one. */
export function trustedKey(paths: DeputyPaths, given: string | undefined): KeyObject | null {
  if (given === undefined) return existsSync(signingKeyFile(paths)) ? createPublicKey(signingKey(paths)) : null;
  const isText = given.includes('-----BEGIN');
  try {
    return createPublicKey(isText ? given : readText(given));
  } catch {
    const what = isText ? 'The key' : JSON.stringify(given);
    const cause = isText || existsSync(given) ? 'is not a public key in PEM, saved as UTF-8' : 'does not exist';
    throw new DeputyError('input', `${what} ${cause}. The signer gets theirs with \`deputy evidence key\`.`);
  }
}

function create(paths: Pick<DeputyPaths, 'state'>, file: string): void {
  const draft = `${file}.${randomUUID()}`;
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  mkdirSync(paths.state, { recursive: true, mode: 0o700 });
  writeFileSync(draft, pem, { mode: 0o600, flush: true });
  try {
    // Unlike a rename, a link never replaces the key of a process that was quicker.
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
}
