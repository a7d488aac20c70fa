import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { DeputyError } from '../core/errors.ts';
import type { OutwardAct } from '../core/outward.ts';
import { type Repository, repositoryAt } from '../core/repository.ts';
import { tail } from '../core/text.ts';

/** The owner's repository, whose settings and logins reach its remote. */
export interface OwnerGit {
  attempt(
    args: string[],
    options?: { input?: string; env?: Record<string, string>; timeout?: number },
  ): Promise<{ exitCode?: number; stdout: string; stderr: string }>;
}

const OBJECT_ID = /^[\da-f]{40,64}$/;
/** Never a refspec, which could write a ref. */
const WANTED = /^(?:HEAD|[\da-f]{40,64}|refs\/[^\s:*^]+)$/;
const LOGIN_IN_URL = /(?<=:\/\/)[^/\s]*@/g;
/** Nothing but objects arrives, and they go to a folder of ours. */
const ONLY_OBJECTS = `--quiet --refmap= --no-tags --no-prune --no-write-fetch-head --no-recurse-submodules
  --no-auto-gc --no-write-commit-graph --stdin`.split(/\s+/);

const LIST_MS = 30_000;
const FETCH_MS = 10 * 60_000;

/** The project's remote, reached as its owner would. Reading it changes nothing in the owner's repository. */
export class Remote {
  /** What git calls it: its name, or its address if it has none. */
  readonly name: string;
  /** As the owner wrote it, so it may hold a login. */
  readonly url: string;
  /** Missing where the remote is no code host, but a folder. */
  readonly repository: Repository | undefined;
  readonly #git: OwnerGit;

  constructor(git: OwnerGit, { name, url }: { name: string; url: string }, repository: Repository | undefined) {
    this.#git = git;
    this.name = name;
    this.url = url;
    this.repository = repository;
  }

  /** Its address, without any login. */
  get address(): string | undefined {
    const { host, owner, name } = this.repository ?? {};
    return host && `https://${host}/${owner}/${name}`;
  }

  /** Its refs, as a remote helper lists them: "ID NAME", or "@TARGET HEAD". */
  async refs(): Promise<string[]> {
    const listed = await this.#run(['ls-remote', '--symref', this.name]);
    const lines = listed.split('\n').map((line) => line.replace(/^ref: /, '@').replace('\t', ' '));
    const isSymbolic = lines.some((line) => line.startsWith('@') && line.endsWith(' HEAD'));
    return lines.filter((line) => line && !(isSymbolic && /^\w+ HEAD$/.test(line)));
  }

  /** The commit that a ref has there now, with its history brought here. No ref of the owner's moves. */
  async fetch(ref: string): Promise<string | undefined> {
    const listed = await this.#run(['ls-remote', '--', this.name, ref], { timeout: LIST_MS });
    const commit = listed
      .split('\n')
      .find((line) => line.endsWith(`\t${ref}`))
      ?.split('\t')[0];
    if (!commit) return undefined;
    const isHere = (await this.#git.attempt(['rev-list', '--quiet', commit, '--not', '--all'])).exitCode === 0;
    if (!isHere) await this.#run(['fetch', ...ONLY_OBJECTS, this.name], { input: `${ref}\n`, timeout: FETCH_MS });
    return commit;
  }

  /** Another repository of the same host, such as a fork, reached in the same way. */
  sibling(other: Repository): Remote {
    const { owner, name } = this.repository ?? other;
    const own = new RegExp(`${RegExp.escape(`${owner}/${name}`)}(?=(?:\\.git)?/?$)`);
    const url = this.url.replace(own, () => `${other.owner}/${other.name}`);
    return new Remote(this.#git, { name: url, url }, other);
  }

  /** The login that git has for an address, from the address itself or a credential helper. */
  async login(url: string): Promise<{ username: string; password: string } | undefined> {
    const { stdout } = await this.#git.attempt(['credential', 'fill'], { input: `url=${url}\n`, timeout: LIST_MS });
    const [username, password] = [/^username=(.*)$/m, /^password=(.*)$/m].map((line) => line.exec(stdout)?.[1]);
    return username === undefined || password === undefined ? undefined : { username, password };
  }

  /** For people. */
  get label(): string {
    return this.name.replace(LOGIN_IN_URL, '');
  }

  /** Hands `take` a pack of what leads to `wants` and not to `haves`. `scratch` is a folder that no agent writes. */
  async withPack(
    { wants, haves }: { wants: { id: string; name: string }[]; haves: string[] },
    scratch: string,
    take: (pack: string) => Promise<void>,
  ): Promise<void> {
    const ids = wants.map(({ id }) => id);
    if (![...ids, ...haves].every((id) => OBJECT_ID.test(id)) || !wants.every(({ name }) => WANTED.test(name))) {
      throw new DeputyError('input', 'Only branches, tags and commits can be fetched.');
    }
    const owners = await this.#run(['rev-parse', '--path-format=absolute', '--git-path', 'objects']);
    const folder = mkdtempSync(join(scratch, 'fetch-'));
    const alternate = owners.includes(delimiter) ? JSON.stringify(owners) : owners;
    const env = { GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternate };
    const lines = (items: string[]) => ({ env, input: `${items.join('\n')}\n` });
    try {
      await this.#run(['fetch', ...ONLY_OBJECTS, this.name], lines([...new Set(wants.map(({ name }) => name))]));
      const known = await this.#run(['cat-file', '--batch-check=%(objectname)'], lines(haves));
      const shared = known.split('\n').filter((line) => OBJECT_ID.test(line));
      const pack = ['-c', 'pack.packSizeLimit=0', 'pack-objects', '--quiet', '--revs', '--include-tag'];
      await this.#run([...pack, join(folder, 'sent')], lines([...ids, '--not', ...shared]));
      await take(join(folder, readdirSync(folder).find((name) => /^sent-.*\.pack$/.test(name)) ?? ''));
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  async push({ commit, branch, replaces }: OutwardAct & { kind: 'push' }): Promise<void> {
    const ref = `refs/heads/${branch}`;
    const lease = replaces ? [`--force-with-lease=${ref}:${replaces}`] : [];
    const alone = ['--quiet', '--no-follow-tags', '--recurse-submodules=no'];
    await this.#run(['push', ...alone, ...lease, this.name, `${commit}:${ref}`]);
  }

  async #run(args: string[], options?: Parameters<OwnerGit['attempt']>[1]): Promise<string> {
    const { exitCode, stdout, stderr } = await this.#git.attempt(args, options);
    if (exitCode === 0) return stdout;
    throw new DeputyError(
      'unavailable',
      `${this.label} could not be reached: ${tail(stderr.replace(LOGIN_IN_URL, ''), 600)}`,
    );
  }
}

/** `origin` comes first. */
export async function remotesOf(git: OwnerGit): Promise<Remote[]> {
  const { stdout } = await git.attempt(['config', '--get-regexp', '^remote\\..*\\.url$']);
  const lines = [...stdout.matchAll(/^remote\.([^-].*?)\.url (.*)$/gm)];
  const named = lines.map(([, name = '', url = '']) => ({ name, url }));
  named.sort((a, b) => Number(b.name === 'origin') - Number(a.name === 'origin'));
  return Promise.all(named.map(async (one) => new Remote(git, one, await repositoryBehind(one.url))));
}

/** `origin`, or else the project's first remote. */
export async function remoteOf(git: OwnerGit): Promise<Remote | undefined> {
  return (await remotesOf(git))[0];
}

async function repositoryBehind(url: string): Promise<Repository | undefined> {
  const repository = repositoryAt(url);
  const mayBeAlias = repository && !url.startsWith('http') && repository.host !== 'github.com';
  return mayBeAlias ? { ...repository, host: await sshHost(repository.host) } : repository;
}

/** People with two accounts give a code host a name of their own in SSH's settings. */
async function sshHost(alias: string): Promise<string> {
  const { stdout = '' } = await execa('ssh', ['-G', '--', alias], { reject: false, stdin: 'ignore' });
  return /^hostname (?:ssh\.)?(\S+)/m.exec(stdout)?.[1] ?? alias;
}
