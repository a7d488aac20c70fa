import { parse } from 'jsonc-parser';
import type { Git } from './git.ts';
import type { Checks, Files } from './project-files.ts';
import { python } from './python-checks.ts';

interface Manifest {
  scripts?: { test?: unknown };
  packageManager?: unknown;
  [section: string]: unknown;
}

const NODE_MANAGERS = [
  { name: 'pnpm', locks: ['pnpm-lock.yaml'], install: 'pnpm install --frozen-lockfile' },
  { name: 'yarn', locks: ['yarn.lock'], install: 'yarn install' },
  { name: 'bun', locks: ['bun.lock', 'bun.lockb'], install: 'bun install --frozen-lockfile' },
  { name: 'npm', locks: ['package-lock.json', 'npm-shrinkwrap.json'], install: 'npm ci --no-audit --no-fund' },
];
const NPM_PLACEHOLDER = /no test specified/;

/** How to install and check the project at this commit. The first kind of project that has a check wins. */
export async function detectChecks(git: Git, commit: string, canRun: Files['canRun']): Promise<Checks> {
  const paths = await git.list(['ls-tree', '-r', '-z', '--name-only', commit]);
  const files: Files = {
    paths,
    canRun,
    has: (name) => paths.includes(name),
    read: async (name) => (await git.read(commit, name)) ?? '',
  };
  const found = await Promise.all([node, python, go, cargo, make].map((detect) => detect(files)));
  const chosen = found.find((checks) => checks.check) ?? {};
  // `make test` in a Node project still needs its packages.
  return { check: chosen.check, install: chosen.install ?? found.find((checks) => checks.install)?.install };
}

async function node({ has, read, canRun }: Files): Promise<Checks> {
  if (!has('package.json')) return {};
  const manifest: Manifest = parse(await read('package.json')) ?? {};
  const locked = NODE_MANAGERS.filter(({ locks }) => locks.some(has));
  const declared = NODE_MANAGERS.find(({ name }) => String(manifest.packageManager).startsWith(`${name}@`));
  const manager = declared ?? locked[0];
  const name = manager?.name ?? 'npm';
  const sections = ['dependencies', 'devDependencies', 'optionalDependencies', 'workspaces'];
  const needsPackages =
    has('pnpm-workspace.yaml') || sections.some((key) => Object.keys(manifest[key] ?? {}).length > 0);
  const install = manager && locked.includes(manager) ? manager.install : `${name} install`;
  const script = manifest.scripts?.test;
  const hasTest = typeof script === 'string' && script.trim() !== '' && !NPM_PLACEHOLDER.test(script);
  // `bun test` would be Bun's own runner, not the script.
  const check = name === 'bun' ? 'bun run test' : `${name} test`;
  const via = ['pnpm', 'yarn'].includes(name) && !canRun(name) && canRun('corepack') ? 'corepack ' : '';
  return { install: needsPackages ? via + install : undefined, check: hasTest ? via + check : undefined };
}

async function go({ has }: Files): Promise<Checks> {
  // Only `-v` names the tests that pass, and `-count=1` keeps the agent's cached results out.
  return has('go.mod') ? { install: 'go mod download', check: 'go test -v -count=1 ./...' } : {};
}

async function cargo({ has }: Files): Promise<Checks> {
  return has('Cargo.toml') ? { install: 'cargo fetch', check: 'cargo test --no-fail-fast' } : {};
}

async function make({ has, read }: Files): Promise<Checks> {
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].find(has);
  const text = makefile ? await read(makefile) : '';
  const target = ['test', 'check'].find((name) =>
    new RegExp(`^(?:[\\w-]+ +)*${name}(?: +[\\w-]+)* *:(?!=)`, 'm').test(text),
  );
  return target ? { check: `make ${target}` } : {};
}
