import { copyFileSync, existsSync, lstatSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { StartingPoint } from '../core/work.ts';
import { replaceFileSync } from '../process/replace-file.ts';
import { attachRepository, borrowObjects, gitPath, ignorePattern, NEVER_WORK, writeIgnores } from './clone.ts';
import { Git, outputOf, runGit } from './git.ts';
import { stageFiles } from './stage.ts';
import { ownerGit, type Workspace } from './workspace.ts';

/** What Deputy itself put into the clone. */
interface Leftovers {
  /** From `.worktreeinclude`. These may hold secrets, and never reach a commit. */
  copied: string[];
  /** What set-up added. */
  added: string[];
  /** Tracked files that set-up changed: each as an index line, as set-up left it and as it was before. */
  changed: { after: string; before: string }[];
}

const AGENT_HEAD = 'refs/agent/head';

/**
 * Deputy's own repository over the agent's files. Through it Deputy reads the clone's files and commits without
 * reading the clone's configuration, hooks or index.
 */
export class Records {
  readonly git: Git;
  readonly owner: Git;
  readonly #workspace: Workspace;

  private constructor(workspace: Workspace, owner: Git) {
    this.git = new Git(join(workspace.private, 'git'), workspace.clone);
    this.owner = owner;
    this.#workspace = workspace;
  }

  static async open(workspace: Workspace, start: Pick<StartingPoint, 'kind'>): Promise<Records> {
    const records = new Records(workspace, ownerGit(workspace, start));
    const { dir } = records.git;
    if (!existsSync(join(dir, 'info', 'exclude'))) {
      mkdirSync(dir, { recursive: true, mode: 0o700 });
      const format = await records.owner.run(['rev-parse', '--show-object-format']);
      outputOf(await runGit(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`], dir));
      await borrowObjects(dir, records.owner);
      const shallow = await gitPath(records.owner, 'shallow');
      if (existsSync(shallow)) copyFileSync(shallow, join(dir, 'shallow'));
      records.noteLeftovers({});
    }
    return records;
  }

  get leftovers(): Leftovers {
    const file = join(this.git.dir, 'leftovers.json');
    return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : { copied: [], added: [], changed: [] };
  }

  noteLeftovers(more: Partial<Leftovers>): void {
    const all = { ...this.leftovers, ...more, copied: [...this.leftovers.copied, ...(more.copied ?? [])] };
    replaceFileSync(join(this.git.dir, 'leftovers.json'), JSON.stringify(all));
    writeIgnores(this.git.dir, [...NEVER_WORK, ...[...all.copied, ...all.added].map(ignorePattern)]);
  }

  /** Call it right after set-up has run on the files of `head`. */
  async noteSetupChanges(head: string): Promise<void> {
    this.noteLeftovers({ added: [], changed: [] });
    const fields = await this.git.list(['diff-tree', '-r', '-z', head, await this.snapshot(head)]);
    const added: string[] = [];
    const changed: Leftovers['changed'] = [];
    for (let index = 0; index < fields.length; index += 2) {
      const [oldMode, newMode, oldBlob, newBlob, status] = (fields[index] ?? '').slice(1).split(' ');
      const path = fields[index + 1] ?? '';
      if (status === 'A') added.push(path);
      else changed.push({ after: `${newMode} ${newBlob} 0\t${path}`, before: `${oldMode} ${oldBlob} 0\t${path}` });
    }
    this.noteLeftovers({ added, changed });
  }

  /** Puts the clone on `commit` with a new `.git`, which ignores the leftovers. Its files stay. */
  async resetClone(commit: string): Promise<void> {
    const { clone, branch } = this.#workspace;
    const ignored = [...this.leftovers.copied, ...this.leftovers.added];
    await attachRepository(this.owner, clone, { branch, commit, ignored });
  }

  /** The commit that the clone is on, now in these records. Undefined if the agent has wrecked its `.git`. */
  async agentHead(): Promise<string | undefined> {
    const theirs = join(this.#workspace.clone, '.git');
    if (!isPlain(theirs, 'isDirectory') || !isPlain(join(theirs, 'HEAD'), 'isFile')) return undefined;
    // A repository made of the clone's objects and refs, under our configuration.
    const view = join(this.#workspace.private, 'view');
    rmSync(view, { recursive: true, force: true });
    mkdirSync(view);
    copyFileSync(join(theirs, 'HEAD'), join(view, 'HEAD'));
    for (const name of ['objects', 'refs', 'packed-refs']) symlinkSync(join(theirs, name), join(view, name));
    for (const name of ['config', 'shallow']) symlinkSync(join(this.git.dir, name), join(view, name));
    const fetched = await this.git.fetch(view, `+HEAD:${AGENT_HEAD}`);
    return fetched.exitCode === 0 ? this.git.resolve(`${AGENT_HEAD}^{commit}`) : undefined;
  }

  /** The tree of the clone's files as they are, without what Deputy put there. `base` says which files are tracked. */
  async snapshot(base: string, submodules = new Map<string, string>()): Promise<string> {
    const { git } = this;
    const { copied, changed } = this.leftovers;
    // Only one process at a time comes here, so a lock is a dead one's.
    rmSync(join(git.dir, 'index.lock'), { force: true });
    await git.run(['read-tree', '--reset', base]);
    await stageFiles(git, { evenIfIgnored: this.#workspace.deliverables });
    const staged = new Set(changed.length > 0 ? await git.list(['ls-files', '-z', '--stage']) : []);
    const isAsSetupLeftIt = (after: string): boolean =>
      after.startsWith('000000') ? !existsSync(join(git.tree, after.replace(/^.*?\t/s, ''))) : staged.has(after);
    const corrections = [
      ...changed.filter(({ after }) => isAsSetupLeftIt(after)).map(({ before }) => before),
      ...copied.map((path) => `0 ${'0'.repeat(base.length)}\t${path}`),
      ...[...submodules].map(([path, commit]) => `160000 ${commit}\t${path}`),
    ];
    if (corrections.length > 0) {
      await git.run(['update-index', '-z', '--index-info'], { input: corrections.map((line) => `${line}\0`).join('') });
    }
    return git.run(['write-tree']);
  }
}

function isPlain(path: string, kind: 'isDirectory' | 'isFile'): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.[kind]() ?? false;
}
