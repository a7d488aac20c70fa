import { parse } from 'jsonc-parser';
import type { Git } from './git.ts';

export interface Checks {
  install?: string;
  check?: string;
}

interface Files {
  has(name: string): boolean;
  read(name: string): Promise<string>;
  paths: string[];
}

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
const PYTHON_TEST = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;
const REQUIREMENTS = /^(?:requirements[^/]*|(?:dev|test)-requirements)\.txt$/;

/** How to install and check the project at this commit. The first kind of project that has a check wins. */
export async function detectChecks(git: Git, commit: string): Promise<Checks> {
  const paths = await git.list(['ls-tree', '-r', '-z', '--name-only', commit]);
  const files: Files = {
    paths,
    has: (name) => paths.includes(name),
    read: async (name) => (await git.read(commit, name)) ?? '',
  };
  const found = await Promise.all([node, python, go, cargo, make].map((detect) => detect(files)));
  const chosen = found.find((checks) => checks.check) ?? {};
  // `make test` in a Node project still needs its packages.
  return { check: chosen.check, install: chosen.install ?? found.find((checks) => checks.install)?.install };
}

async function node({ has, read }: Files): Promise<Checks> {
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
  return { install: needsPackages ? install : undefined, check: hasTest ? check : undefined };
}

async function python({ has, read, paths }: Files): Promise<Checks> {
  const isOtherKind = has('go.mod') || has('Cargo.toml');
  const isDeclared = ['pyproject.toml', 'setup.py', 'pytest.ini'].some(has);
  if (!paths.some((path) => PYTHON_TEST.test(path)) || (isOtherKind && !isDeclared)) return {};
  if (has('uv.lock')) return { install: 'uv sync --all-extras', check: 'uv run --with pytest pytest' };
  if (has('poetry.lock')) return { install: 'poetry install --no-interaction', check: 'poetry run pytest' };

  const pyproject = await read('pyproject.toml');
  const isPackage = has('setup.py') || /^\[build-system\]|^dependencies\s*=/m.test(pyproject);
  const wanted = [
    ...paths.filter((path) => REQUIREMENTS.test(path) && /^[\w.-]+$/.test(path)).map((path) => `-r ${path}`),
    ...(isPackage ? ["-e '.[test,tests,dev]'"] : []),
  ];
  const venv = 'python3 -m venv --system-site-packages';
  // Debian's Python cannot give an environment its own pip unless python3-venv is installed.
  const environment = `(${venv} .venv || ${venv} --without-pip .venv)`;
  return {
    install: `${environment} && .venv/bin/python -m pip install -q ${[...wanted, 'pytest'].join(' ')}`,
    check: '.venv/bin/python -m pytest',
  };
}

async function go({ has }: Files): Promise<Checks> {
  return has('go.mod') ? { install: 'go mod download', check: 'go test ./...' } : {};
}

async function cargo({ has }: Files): Promise<Checks> {
  return has('Cargo.toml') ? { install: 'cargo fetch', check: 'cargo test' } : {};
}

async function make({ has, read }: Files): Promise<Checks> {
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].find(has);
  const text = makefile ? await read(makefile) : '';
  const target = ['test', 'check'].find((name) =>
    new RegExp(`^(?:[\\w-]+ +)*${name}(?: +[\\w-]+)* *:(?!=)`, 'm').test(text),
  );
  return target ? { check: `make ${target}` } : {};
}
