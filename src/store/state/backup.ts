import {
  constants,
  copyFileSync,
  existsSync,
  globSync,
  mkdirSync,
  mkdtempDisposableSync,
  readdirSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import { DeputyError } from '../../core/errors.ts';
import { type DeputyPaths, deputyPaths } from '../../core/paths.ts';
import { tail } from '../../core/text.ts';
import { sqliteFile } from '../store.ts';
import { copyDatabase, hasContent, withSideFiles } from './database-file.ts';
import { assertStateWhole, findFaults } from './faults.ts';
import { adoptState, move, setAside } from './repair.ts';

/** Says that an archive is a backup, and of when. */
const LABEL = 'deputy-backup.json';
/** Replaced whole by a restore. */
const FILES = [
  'config.json',
  'state/vault.key',
  'state/signing.key',
  'state/machine',
  'state/environment.json',
  'state/fleet',
];
/** A restore adds what these lack, and leaves what is newer. */
const FOLDERS = ['methods', 'results', 'state/evidence', 'state/transcripts', 'state/kept'];
/** The branches of jobs in plain folders are nowhere else. */
const SHADOWS = 'work/shadows';

/**
 * Writes all that cannot be made again to one archive. Jobs may be running, so the order matters: evidence is never
 * newer than the database, and the database names no commit that the shadow repositories lack.
 */
export async function writeBackup(paths: DeputyPaths, shared: boolean, file: string): Promise<void> {
  if (existsSync(file)) throw new DeputyError('conflict', `${file} exists already. Give the backup a new name.`);
  if (!existsSync(dirname(file))) throw new DeputyError('input', `There is no folder ${dirname(file)}.`);
  assertStateWhole(paths, shared);
  using staging = scratchIn(paths);
  const copy = (name: string): void => copyLive(join(paths.home, name), join(staging.path, name));

  mkdirSync(join(staging.path, 'state'));
  writeFileSync(join(staging.path, LABEL), JSON.stringify({ at: new Date().toISOString() }));
  [...FOLDERS, ...FILES].forEach(copy);
  const database = sqliteFile(paths.state);
  if (!shared && hasContent(database)) copyDatabase(database, sqliteFile(join(staging.path, 'state')));
  // Objects are only ever added, so a second pass has all that the refs of the first name.
  [SHADOWS, SHADOWS].forEach(copy);

  // It holds keys, so nobody else may read it even for a moment. One that was cut short never bears the name.
  using draft = mkdtempDisposableSync(join(dirname(file), '.deputy-backup-'));
  const archive = join(draft.path, basename(file));
  writeFileSync(archive, '', { mode: 0o600 });
  await tar(['-czf', archive, '-C', staging.path, '.'], `Cannot write ${file}`);
  move(archive, file);
}

/** Puts a backup in place, having checked all of it. Call it holding the runner's lock. */
export async function restoreBackup(paths: DeputyPaths, file: string, aside: string): Promise<void> {
  using staging = scratchIn(paths);
  const refusal = `${file} is not a whole backup of Deputy, so nothing was restored`;
  await tar(['-xzf', file, '-C', staging.path, '--no-same-owner'], refusal);
  if (!existsSync(join(staging.path, LABEL))) throw new DeputyError('input', `${refusal}: it has no ${LABEL}.`);
  const saved = deputyPaths({ DEPUTY_HOME: staging.path });
  const hasDatabase = existsSync(sqliteFile(saved.state));
  const [fault] = findFaults(saved, !hasDatabase);
  if (fault) throw new DeputyError('input', `${refusal}: its ${basename(fault.file)} ${fault.problem}.`);

  const databases = hasDatabase ? withSideFiles(sqliteFile(paths.state)) : [];
  const replaced = FILES.filter((name) => name === 'state/fleet' || existsSync(join(saved.home, name)));
  setAside([...databases, ...replaced.map((name) => join(paths.home, name))], paths, aside);
  // A job that has ended since will end again, and write its evidence anew.
  copyLive(join(paths.state, 'evidence'), join(aside, 'state', 'evidence'));
  // The database comes last: until it is there, a runner refuses to start.
  const added = [...FOLDERS, SHADOWS].map((name) => `${name}/*`);
  for (const name of [...globSync(added, { cwd: saved.home }), ...replaced, 'state/deputy.db']) {
    const [from, to] = [join(saved.home, name), join(paths.home, name)];
    if (existsSync(from) && !existsSync(to)) move(from, to);
  }
  if (hasDatabase) await adoptState(paths, undefined);
}

/** On the same disk as the state, and as private. */
function scratchIn({ state }: DeputyPaths): ReturnType<typeof mkdtempDisposableSync> {
  mkdirSync(state, { recursive: true, mode: 0o700 });
  return mkdtempDisposableSync(join(state, 'backup-'));
}

/** Copies the files that the copy lacks. Drafts and locks come and go meanwhile. */
function copyLive(from: string, to: string): void {
  const stats = statSync(from, { throwIfNoEntry: false });
  if (!stats || from.endsWith('.lock') || (stats.isFile() && existsSync(to))) return;
  try {
    mkdirSync(stats.isDirectory() ? to : dirname(to), { recursive: true, mode: 0o700 });
    if (stats.isFile()) copyFileSync(from, to, constants.COPYFILE_FICLONE);
    else for (const name of readdirSync(from)) copyLive(join(from, name), join(to, name));
  } catch (error) {
    if (existsSync(from)) throw error;
  }
}

async function tar(args: string[], problem: string): Promise<void> {
  const { failed, stderr, shortMessage = '' } = await execa('tar', args, { reject: false, stdin: 'ignore' });
  if (failed) throw new DeputyError('input', `${problem}: ${tail(stderr.trim() || shortMessage, 400)}`);
}
