import { parse } from 'smol-toml';
import { z } from 'zod';
import { shellQuoted } from '../../core/text.ts';
import type { Detected, Site } from './check.ts';

const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;
/** What running and testing need. Lists for the docs, a linter or a deployment can be large, and conflict with these. */
const REQUIREMENTS =
  /^(?:(?:tests?\/)?requirements(?:[-_./](?:base|common|dev|tests?|testing))?|(?:dev|tests?)[-_]requirements)\.txt$/;
const FOR_TESTS = ['test', 'tests', 'testing'];

const table = z.record(z.string(), z.unknown());
const Pyproject = z.object({
  'build-system': table.optional(),
  project: z.object({ dependencies: z.unknown().optional(), 'optional-dependencies': table.optional() }).optional(),
  'dependency-groups': z
    .record(z.string(), z.array(z.union([z.string(), z.object({ 'include-group': z.string() })])))
    .default({}),
});
type Pyproject = z.infer<typeof Pyproject>;

const DECLARATIONS = ['pyproject.toml', 'setup.py', 'pytest.ini', 'requirements.txt'];
const OTHER_KINDS = ['go.mod', 'Cargo.toml', 'package.json', 'CMakeLists.txt', 'pom.xml'];

export async function python({ tree, folder, canRun }: Site): Promise<Detected> {
  const has = (name: string): boolean => tree.has(folder, name);
  const paths = tree.under(folder);
  const declaration = DECLARATIONS.find(has);
  // Tests in a folder that declares a project of its own are that project's.
  const inner = paths.flatMap(
    (path) => /^(.+\/)(?:pyproject\.toml|setup\.py|requirements\.txt)$/.exec(path)?.[1] ?? [],
  );
  const isOwn = (path: string): boolean => !inner.some((one) => path.startsWith(one) && !/^tests?\/$/.test(one));
  const test = paths.find((path) => TEST_FILE.test(path) && isOwn(path));
  const isProject = declaration ?? (folder === '.' && !OTHER_KINDS.some(has));
  if (!test || !isProject) return { checks: [] };

  const found = (install: string, command: string): Detected => ({
    install: { command: install, folder },
    checks: [{ name: 'pytest', command, from: declaration ?? test, kind: 'test' }],
  });
  const pyproject = parsePyproject(await tree.read(folder, 'pyproject.toml'));
  const groups = forTests(pyproject['dependency-groups']);
  if (has('uv.lock') && canRun('uv')) {
    const install = ['uv sync --all-extras', ...groups.map((name) => `--group ${name}`)].join(' ');
    return found(install, 'uv run --with pytest pytest');
  }
  if (has('poetry.lock') && canRun('poetry')) return found('poetry install --no-interaction', 'poetry run pytest');

  const { project } = pyproject;
  const isPackage = has('setup.py') || pyproject['build-system'] || project?.dependencies;
  // What setup.py offers is known only once it runs, and pip passes over an extra that is not there.
  const extras = project ? forTests(project['optional-dependencies'] ?? {}) : [...FOR_TESTS, 'dev'];
  const wanted = new Set([
    ...paths.filter((path) => REQUIREMENTS.test(path)).map((path) => `-r ${path}`),
    ...(isPackage ? [`-e ${quoted(extras.length > 0 ? `.[${extras.join(',')}]` : '.')}`] : []),
    ...packagesOf(groups, pyproject).map(quoted),
    'pytest',
  ]);
  const venv = 'python3 -m venv --system-site-packages';
  // Debian's Python cannot give an environment its own pip unless python3-venv is installed.
  const environment = `(${venv} .venv || ${venv} --without-pip .venv)`;
  const install = `${environment} && .venv/bin/python -m pip install -q ${[...wanted].join(' ')}`;
  return found(install, '.venv/bin/python -m pytest');
}

function parsePyproject(text: string): Pyproject {
  try {
    return Pyproject.parse(parse(text));
  } catch {
    // pip and pytest will say what is wrong with it.
    return Pyproject.parse({});
  }
}

/** The extras or groups that are named for tests; failing that, the one for development. */
function forTests(named: object): string[] {
  const own = FOR_TESTS.filter((name) => name in named);
  return own.length === 0 && 'dev' in named ? ['dev'] : own;
}

/** Only pip 25.1 and later reads dependency groups itself. */
function packagesOf(groups: string[], pyproject: Pyproject): string[] {
  const packages: string[] = [];
  const names = new Set(groups);
  const declared = new Map(Object.entries(pyproject['dependency-groups']));
  for (const name of names) {
    for (const entry of declared.get(name) ?? []) {
      if (typeof entry === 'string') packages.push(entry);
      else names.add(entry['include-group']);
    }
  }
  return packages;
}

function quoted(word: string): string {
  return /^[\w.-]+$/.test(word) ? word : shellQuoted(word);
}
