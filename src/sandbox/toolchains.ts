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

/** The system's thousands of links stay within the system, and WSL's Windows programs cannot run in a sandbox. */
const NOT_SEARCHED = /^(?:\/usr)?\/s?bin$|^\/mnt\/[a-z]\//;
const PROJECT_FILES = ['.git', '.env', 'package.json', 'Gemfile'];
/** A link to a virtual environment, whose `python` is a link to an installation, whose name is a link. */
const MAX_HOPS = 4;

/**
 * What the programs on PATH need in order to run. `guarded` are the home, temp and the folders of projects: a folder that is
 * or holds one of them is never taken for a toolchain.
 */
export function toolchainsOf(env: Record<string, string>, home: string, guarded: string[]): string[] {
  const found = new Set<string>();
  const searched = new Set<string>();
  const isSafe = (path: string): boolean => !guarded.some((one) => isInside(one, path));

  function addPrograms(folder: string, hops: number): void {
    if (searched.has(folder) || NOT_SEARCHED.test(folder) || !isSafe(folder)) return;
    searched.add(folder);
    const above = dirname(folder);
    for (const one of isSafe(above) && above !== join(home, '.local') ? installationOf(folder) : [folder])
      found.add(one);
    for (const target of hops < MAX_HOPS ? linkTargets(folder) : []) addTarget(target, hops + 1);
  }

  function addTarget(program: string, hops: number): void {
    const folder = dirname(program);
    const packages = packagesAround(program);
    if (packages) found.add(packages);
    else if (basename(folder) === 'bin') addPrograms(folder, hops);
    else found.add(isSafe(folder) && isOwnFolder(program, home) ? folder : program);
  }

  const onPath = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder) && existsSync(folder));
  const folders = [...onPath, dirname(process.execPath)];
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

/** The folder above these programs if it is theirs. Of a project that keeps a `bin`, only that and its libraries. */
function installationOf(programs: string): string[] {
  const above = dirname(programs);
  const has = (name: string): boolean => existsSync(join(above, name));
  if (basename(programs) === 'shims' || ['pyvenv.cfg', 'conda-meta', 'Cellar'].some(has)) return [above];
  const libraries = basename(programs) === 'bin' ? ['lib', 'libexec', 'lib64'].filter(has) : [];
  if (libraries.length > 0 && !PROJECT_FILES.some(has)) return [above];
  return [packagesAround(programs) ?? programs, ...libraries.map((name) => join(above, name))];
}

/** As in "zig-0.13/zig". A program among someone's downloads, projects or dotfiles is shown without its neighbours. */
function isOwnFolder(program: string, home: string): boolean {
  const folder = dirname(program);
  return basename(folder).toLowerCase().startsWith(basename(program).toLowerCase()) && !isInCheckout(folder, home);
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
