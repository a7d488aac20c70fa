// Invariant: outside the sandbox only the owner's filters run, and never in a folder that an agent can write.
// An agent's `.gitattributes` can choose among them, and that is all.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuoted } from '../core/text.ts';
import { withScratch } from './files.ts';
import { type Git, separated } from './git.ts';
import { isOn, type OwnerGit, type Setup } from './owner.ts';

export interface Filter {
  name: string;
  commands: Map<string, string>;
  required: boolean;
  encrypts: boolean;
}

/** In the name or the commands of git-crypt, transcrypt, git-agecrypt and their like. */
const ENCRYPTS = /crypt|strongbox|\b(?:sops|gpg|age|openssl|vault)\b/i;

export function filterNamed({ config }: Setup, name: string): Filter {
  const commands = new Map<string, string>();
  for (const kind of ['clean', 'smudge', 'process']) {
    const command = config.get(`filter.${name}.${kind}`);
    if (command) commands.set(kind, command);
  }
  const encrypts = ENCRYPTS.test([name, ...commands.values()].join(' '));
  return { name, commands, required: isOn(config.get(`filter.${name}.required`)), encrypts };
}

export function filtersOf(setup: Setup): Filter[] {
  const names = [...setup.config.keys()].flatMap((key) => /^filter\.(.+)\.\w+$/.exec(key)?.[1] ?? []);
  return [...new Set(names)].map((name) => filterNamed(setup, name));
}

/**
 * Settings that run the owner's filters over an agent's files, for the repository in `gitDir`. Encryption is left to
 * `hold-back.ts`: a file may be ciphertext already.
 */
export async function filterSettings(owner: OwnerGit, gitDir: string): Promise<string[]> {
  const setup = await owner.setup();
  return filtersOf(setup).flatMap((filter) => {
    if (!filter.encrypts) return settingsFor(owner, setup, filter, gitDir);
    const commands = [...filter.commands].map(([kind, command]): [string, string] => [
      kind,
      owner.decrypts && kind === 'smudge' ? command : '',
    ]);
    return settingsFor(owner, setup, { ...filter, commands: new Map(commands), required: false }, gitDir);
  });
}

/** Runs the filter in the owner's checkout, where it finds their scripts, keys and stores. */
export function settingsFor(owner: OwnerGit, setup: Setup, filter: Filter, gitDir: string): string[] {
  // git-lfs trusts the size of a file of the same name in its folder, and would cut the new one short.
  const folder = filter.name === 'lfs' ? join(gitDir, 'empty') : owner.tree;
  mkdirSync(folder, { recursive: true });
  const place = `GIT_DIR=${shellQuoted(setup.gitDir)} GIT_WORK_TREE=${shellQuoted(folder)}`;
  const moveThere = `cd ${shellQuoted(folder)} || exit; unset GIT_INDEX_FILE GIT_LITERAL_PATHSPECS; export ${place}; `;
  const commands = [...filter.commands].map(([kind, command]) => {
    const prefix = kind === 'process' ? moveThere : moveThere.replaceAll('%', '%%');
    return `filter.${filter.name}.${kind}=${command && prefix + command}`;
  });
  // With no network, a file that the owner never downloaded stays a pointer, as in their checkout.
  return [...commands, `filter.${filter.name}.required=${filter.required}`, 'lfs.skipDownloadErrors=true'];
}

/** The filter that each path has under the attributes of `commit`, or else of the files, if it has one. */
export function filtersByPath(git: Git, commit: string | undefined, paths: string[]): Promise<Map<string, string>> {
  return withScratch(async (scratch) => {
    const env = { GIT_INDEX_FILE: join(scratch, 'index') };
    if (commit) await git.run(['read-tree', commit], { env });
    const options = { env, input: separated(paths), bytes: true };
    const args = ['check-attr', ...(commit ? ['--cached'] : []), '-z', '--stdin', 'filter'];
    const fields = (await git.run(args, options)).split('\0');
    const named = paths.map((path, at): [string, string] => [path, fields[3 * at + 2] ?? '']);
    return new Map(named.filter(([, name]) => !/^(?:unspecified|unset|set|)$/.test(name)));
  });
}
