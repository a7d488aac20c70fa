import { join, relative } from 'node:path';
import { DeputyError } from '../core/errors.ts';
import { Git } from './git.ts';
import { repositoryTracking } from './owner.ts';

export interface Commit {
  hash: string;
  /** When it was authored, in epoch milliseconds. */
  at: number;
  name: string;
  email: string;
  isMerge: boolean;
  tags: string[];
  coAuthors: string;
  subject: string;
  /** For a merge, all that it brought in. */
  files: { path: string; added: number; removed: number }[];
}

export interface History {
  branches: string[];
  /** The address of whoever owns this checkout. */
  me: string;
  /** Oldest first. */
  commits: Commit[];
  /** Who committed when, further back than `commits` goes. */
  activity: Pick<Commit, 'at' | 'email'>[];
  isShallow: boolean;
}

const HEADER = '%h%n%at%n%aN%n%aE%n%p%n%D%n%(trailers:key=Co-authored-by,valueonly,unfold,separator=%x2C)%n%s';
const NUMSTAT = /^\n?(\d+|-)\t(\d+|-)\t(.*)$/s;

/** What the repository holds now; nothing is fetched. By default it reads the main branch, here and on `origin`. */
export async function readHistory(
  folder: string,
  { branch, since, activeSince }: { branch?: string; since: Date; activeSince: Date },
): Promise<History> {
  const top = await repositoryTracking(folder);
  if (!top) {
    throw new DeputyError('input', `${folder} is not a git repository on this machine. Name one that is.`);
  }
  const git = new Git(join(top, '.git'), top);
  const tips = await tipsOf(git, branch === undefined ? await mainBranch(git) : branch);
  if (tips.size === 0) {
    const cause = branch === undefined ? 'no commit yet' : `no branch ${JSON.stringify(branch)}`;
    throw new DeputyError('not-found', `${folder} has ${cause}. \`git branch -a\` lists its branches.`);
  }
  const within = top === folder ? [] : [relative(top, folder)];
  const log = (from: Date, ...options: string[]): Promise<string[]> =>
    git.list([
      'log',
      '-z',
      '--no-show-signature',
      `--since=${from.toISOString()}`,
      ...options,
      ...tips.values(),
      '--',
      ...within,
    ]);
  const changes = ['--numstat', '--root', '--find-renames', '--diff-merges=first-parent', '--no-textconv'];
  const [fields, activity, { name, email }, shallow] = await Promise.all([
    log(since, `--format=${HEADER}`, '--encoding=UTF-8', '--decorate=short', '--decorate-refs=refs/tags', ...changes),
    log(activeSince, '--no-merges', '--format=%at %aE'),
    git.identity(),
    git.run(['rev-parse', '--is-shallow-repository']),
  ]);
  const mapped = await git.run(['check-mailmap', '--stdin'], { input: `${name} <${email}>\n` });
  return {
    branches: [...tips.keys()],
    me: mapped.replace(/^.*<|>$/g, '').toLowerCase(),
    commits: parseLog(fields).sort((a, b) => a.at - b.at),
    activity: activity.map((line) => ({
      at: Number.parseInt(line, 10) * 1000,
      email: line.slice(line.indexOf(' ') + 1).toLowerCase(),
    })),
    isShallow: shallow === 'true',
  };
}

/** The main branch, if the checkout is on another one that has commits which it lacks. */
export async function branchToShipInto(folder: string): Promise<string | undefined> {
  const top = await repositoryTracking(folder);
  if (!top) return undefined;
  const git = new Git(join(top, '.git'), top);
  const main = await mainBranch(git);
  const tips = [...(await tipsOf(git, main)).values()];
  if (tips.length === 0 || !(await git.resolve('HEAD'))) return undefined;
  return (await git.run(['rev-list', '-1', 'HEAD', '--not', ...tips, '--'])) ? main : undefined;
}

async function mainBranch(git: Git): Promise<string> {
  const named = await git.find(['symbolic-ref', '--quiet', 'refs/remotes/origin/HEAD']);
  for (const name of [...(named ? [named.replace('refs/remotes/origin/', '')] : []), 'main', 'master']) {
    if ((await tipsOf(git, name)).size > 0) return name;
  }
  return (await git.find(['symbolic-ref', '--quiet', '--short', 'HEAD'])) ?? 'HEAD';
}

/** Either side may be ahead: merges happen here as well as on the server. */
async function tipsOf(git: Git, branch: string): Promise<Map<string, string>> {
  const tips = new Map<string, string>();
  if (!/^[^-^\s\0:][^\s\0:]*$/.test(branch) || /\.\.|@\{/.test(branch)) return tips;
  for (const name of branch === 'HEAD' ? [branch] : [branch, `origin/${branch}`]) {
    const commit = await git.resolve(`${name}^{commit}`);
    if (commit) tips.set(name, commit);
  }
  return tips;
}

function parseLog(fields: string[]): Commit[] {
  const commits: Commit[] = [];
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] ?? '';
    const [isFile, added, removed, path] = NUMSTAT.exec(field) ?? [];
    if (!isFile) {
      if (field.trim()) commits.push(parseHeader(field.replace(/^\n/, '')));
      continue;
    }
    // A rename has its two names in the fields that follow.
    if (!path) index += 2;
    const counts = { added: Number(added) || 0, removed: Number(removed) || 0 };
    commits.at(-1)?.files.push({ path: path || (fields[index] ?? ''), ...counts });
  }
  return commits;
}

function parseHeader(header: string): Commit {
  const [hash = '', at, name = '', email = '', parents = '', refs = '', coAuthors = '', subject = ''] =
    header.split('\n');
  return {
    hash,
    at: Number(at) * 1000,
    name,
    email: email.toLowerCase(),
    isMerge: parents.includes(' '),
    tags: Array.from(refs.matchAll(/tag: ([^\s,]+)/g), ([, tag = '']) => tag),
    coAuthors,
    subject,
    files: [],
  };
}
