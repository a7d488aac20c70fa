import { existsSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { isInside } from '../core/paths.ts';
import { words } from '../policy/value.ts';

/** In a home folder: what a tool needs besides, once a folder of it is on PATH. */
const COMPANIONS: Record<string, string> = {
  '.cargo': '.rustup',
  '.local/bin': '.local/lib',
  '.asdf': '.asdf .tool-versions',
  '.local/share/mise': '.local/share/mise .config/mise .local/state/mise .tool-versions',
  ...Object.fromEntries(
    words('.volta .bun .deno .ghcup .opam .rvm .dotnet .proto .juliaup .swiftly .sdkman/candidates').map((name) => [
      name,
      name,
    ]),
  ),
};

/** Variables that name a toolchain, or certificates to trust. */
const NAMES_A_PLACE =
  /^(?:(?:JAVA|ANDROID|RUSTUP|GEM|VOLTA|CUDA)_HOME|(?:GO|DOTNET_|PYENV_|RBENV_|ANDROID_SDK_|SDK)ROOT|VIRTUAL_ENV|CONDA_PREFIX|ASDF_DATA_DIR|PLAYWRIGHT_BROWSERS_PATH|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR)|PIP_CERT|\w+_CA_BUNDLE|\w+_CA(?:INFO|FILE))$/i;

/** What a system's package manager filled. Its thousands of links stay within the system. */
const SYSTEM_PROGRAMS = /^(?:\/usr)?\/s?bin$/;
/** A link to a virtual environment, whose `python` is a link to an installation, whose name is a link. */
const MAX_HOPS = 4;

export function pathFolders(env: Record<string, string>): string[] {
  return (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder) && existsSync(folder));
}

/**
 * What the programs on PATH need in order to run. `guarded` are the home and the folders of projects: a folder that is
 * or holds one of them is never taken for a toolchain.
 */
export function toolchainsOf(env: Record<string, string>, home: string, guarded: string[]): string[] {
  const found = new Set<string>();
  const searched = new Set<string>();
  const isSafe = (path: string): boolean => !guarded.some((one) => isInside(one, path));

  function addPrograms(folder: string, hops: number): void {
    if (searched.has(folder) || SYSTEM_PROGRAMS.test(folder) || !isSafe(folder)) return;
    searched.add(folder);
    const above = dirname(folder);
    found.add(isSafe(above) && isInstallation(folder, home) ? above : (packagesAround(folder) ?? folder));
    for (const target of hops < MAX_HOPS ? linkTargets(folder) : []) addTarget(target, hops + 1);
  }

  function addTarget(program: string, hops: number): void {
    const folder = dirname(program);
    const packages = packagesAround(program);
    if (packages) found.add(packages);
    else if (basename(folder) === 'bin') addPrograms(folder, hops);
    // A script among someone's projects or dotfiles is shown without its neighbours.
    else found.add(isSafe(folder) && !isInCheckout(folder, home) ? folder : program);
  }

  const folders = [...pathFolders(env), dirname(process.execPath)];
  for (const folder of folders) addPrograms(realpathSync(folder), 0);
  for (const [name, needs] of Object.entries(COMPANIONS)) {
    if (!folders.some((folder) => isInside(folder, join(home, name)))) continue;
    for (const one of words(needs)) found.add(join(home, one));
  }
  for (const [name, value] of Object.entries(env)) {
    if (NAMES_A_PLACE.test(name) && isAbsolute(value) && isSafe(value)) found.add(value);
  }
  return [...found, process.execPath].filter((path) => existsSync(path));
}

/** Whether the folder above these programs is theirs, and not just where someone keeps a `bin`. */
function isInstallation(programs: string, home: string): boolean {
  const above = dirname(programs);
  const has = (name: string): boolean => existsSync(join(above, name));
  if (above === join(home, '.local')) return false;
  if (basename(programs) === 'shims' || ['pyvenv.cfg', 'conda-meta', 'Cellar'].some(has)) return true;
  return basename(programs) === 'bin' && ['lib', 'libexec', 'lib64'].some(has) && !has('.git');
}

function isInCheckout(folder: string, home: string): boolean {
  if (folder === home || folder === '/') return false;
  return existsSync(join(folder, '.git')) || isInCheckout(dirname(folder), home);
}

function packagesAround(path: string): string | undefined {
  return /^.*?\/node_modules(?=\/)/.exec(path)?.[0];
}

/** Where the links in a folder lead: the next name, which may lie behind a link itself, and the real one. */
export function linkTargets(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isSymbolicLink())
      .map(({ name }) => join(folder, name))
      .filter((link) => existsSync(link))
      .flatMap((link) => [resolve(folder, readlinkSync(link)), realpathSync(link)]);
  } catch {
    // Absent, or closed to this user.
    return [];
  }
}
