import { closeSync, openSync, readSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { fileIn, foldersAbove, onDisk } from './files.ts';
import type { Git } from './git.ts';
import { untrackedFiles } from './untracked.ts';

/** What tools make, and can make again. These apply only to files that are in no commit anyway. */
const OUTPUT = `
  dist/ dist-*/ build/ _build/ .build/ cmake-build-*/ out/ target/ obj/ DerivedData/ zig-out/ bazel-* _site/
  storybook-static/ .output/ .next/ .nuxt/ .svelte-kit/ .astro/ .angular/ .docusaurus/ .vite/ .turbo/ .nx/ .expo/
  .wrangler/ .vercel/ .gradle/ .dart_tool/ .terraform/ .stack-work/ .eggs/ .hypothesis/ .ipynb_checkpoints/
  **/bin/Debug/ **/bin/Release/ **/.husky/_/ vendor/ deps/ Pods/ bower_components/ .bundle/ .yarn/ .pnpm-store/ .pnp.*
  coverage/ htmlcov/ .nyc_output/ test-results/ playwright-report/ .coverage .coverage.* coverage.* *.lcov junit*.xml
  .*cache cache/ *.tsbuildinfo next-env.d.ts *.log *.pid *.lock package-lock.json pnpm-lock.yaml
  *.o *.a *.so *.so.* *.dylib *.dll *.exe *.obj *.d *.gcda *.gcno *.class *.pyc *.beam *.map *.swp
`
  .trim()
  .split(/\s+/);

/** Tools leave these at the top of a folder that is theirs, whatever it is called. */
const FOLDER_MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'CMakeCache.txt', 'build.ninja'];
/** How programs begin on Linux and macOS. */
const PROGRAM_MARKS = ['7f454c46', 'cffaedfe'];

/** The files, in bytes, that are not in the index and are neither build output nor dependencies. */
export async function filesBeside(git: Git): Promise<string[]> {
  const tracked = await git.list(['ls-files', '-z'], { bytes: true });
  const paths = await untrackedFiles(git, tracked, { patterns: OUTPUT });
  const marked = new Set(paths.filter((path) => FOLDER_MARKS.includes(basename(path))).map((path) => dirname(path)));
  const sources = new Set(tracked.flatMap((path) => /([^/]+)\.(?:[cm]?tsx?|s[ac]ss|less)$/.exec(path)?.[1] ?? []));
  const isCompiled = (path: string): boolean =>
    sources.has(/([^/]+?)\.(?:[cm]?js|d\.[cm]?ts|css)$/.exec(path)?.[1] ?? '');
  return paths.filter((path) => {
    const stats = fileIn(git.tree, path);
    if (!stats?.isFile() || stats.size === 0 || isCompiled(path)) return false;
    if (foldersAbove(path).some((folder) => marked.has(folder))) return false;
    return !(stats.mode & 0o100 && isProgram(onDisk(git.tree, path)));
  });
}

function isProgram(file: Buffer): boolean {
  const [start, descriptor] = [Buffer.alloc(4), openSync(file, 'r')];
  readSync(descriptor, start);
  closeSync(descriptor);
  return PROGRAM_MARKS.includes(start.toString('hex'));
}
