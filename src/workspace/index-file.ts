import { type Git, separated } from './git.ts';

export interface Entry {
  mode: string;
  blob: string;
  /** Marked skip-worktree or assume-unchanged, so git does not look at the file. */
  skipped?: boolean;
  conflicted?: boolean;
}

/** By path, in bytes. */
export type Entries = Map<string, Entry>;

export const SUBMODULE = '160000';

/** One of git's index files: the repository's own, unless `file` names another. */
export class IndexFile {
  readonly git: Git;
  readonly env: Record<string, string>;

  constructor(git: Git, file?: string) {
    this.git = git;
    this.env = file ? { GIT_INDEX_FILE: file } : {};
  }

  /** Runs a command that reads `paths` from its input. */
  async run(args: string[], paths: string[], env?: Record<string, string>): Promise<void> {
    if (paths.length === 0) return;
    await this.git.run(args, { input: separated(paths), env: { ...this.env, ...env }, bytes: true });
  }

  async entries(): Promise<Entries> {
    const lines = await this.git.list(['ls-files', '-z', '--stage', '-v'], { env: this.env, bytes: true });
    return new Map(
      lines.map((line) => {
        const [, tag = '', mode = '', blob = '', stage, path = ''] = /^(.) (\d+) (\w+) (\d)\t(.*)$/s.exec(line) ?? [];
        return [path, { mode, blob, skipped: /[Sa-z]/.test(tag), conflicted: stage !== '0' }];
      }),
    );
  }

  /** A path with no entry is removed. */
  async set(changes: Iterable<[string, Entry | undefined]>): Promise<void> {
    const all = [...changes];
    const gone = all.flatMap(([path, entry]) => (entry ? [] : [path]));
    await this.run(['update-index', '-z', '--force-remove', '--stdin'], gone);
    const lines = all.flatMap(([path, entry]) => (entry ? [`${entry.mode} ${entry.blob}\t${path}`] : []));
    await this.run(['update-index', '-z', '--index-info'], lines);
  }

  /** Takes the files as they are, through the filters. */
  add(paths: string[]): Promise<void> {
    return this.run(['update-index', '-z', '--add', '--replace', '--stdin'], paths);
  }

  /** Writes the files through the filters. One in LFS is written as its pointer. */
  checkOut(paths: string[]): Promise<void> {
    return this.run(['checkout-index', '-z', '--force', '--stdin'], paths, { GIT_LFS_SKIP_SMUDGE: '1' });
  }

  async load(tree: string): Promise<void> {
    await this.git.run(['read-tree', '--reset', tree], { env: this.env });
  }

  tree(): Promise<string> {
    return this.git.run(['write-tree'], { env: this.env });
  }
}
