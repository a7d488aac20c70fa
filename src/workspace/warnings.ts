import type { Warning } from '../core/checks.ts';
import type { Work } from '../core/work.ts';
import type { Git } from './git.ts';

const TEST_FILE =
  /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\/|[._-](?:test|spec)\.\w+$|(?:^|\/)test(?:[_-][^/]*)?\.\w+$|Tests?\.\w+$|\.rs$/;
const TEST_CASE =
  /(?<![.\w])(?:it|test)(?:\.(?:each|concurrent|only))?\s*[("'`]|\bdef test|\bfunc Test|#\[(?:\w+::)?test|@Test\b/g;
const SKIPPED =
  /\b(?:it|test|describe)\.(?:skip|todo|only)\b|\bx(?:it|describe)\(|\bskip: true|mark\.(?:skip|xfail)|unittest\.skip|\bt\.Skip|#\[ignore|@(?:Disabled|Ignore)\b/g;
const CHECK_FILE =
  /(?:^|\/)(?:GNUmakefile|[Mm]akefile|pytest\.ini|tox\.ini|conftest\.py|\.mocharc[^/]*|bunfig\.toml|\.npmrc|\.cargo\/config(?:\.toml)?|(?:jest|vitest|ava|playwright|karma)\.conf[^/]*|worktree-setup\.sh)$/;
const CI_FILE =
  /^(?:\.github\/(?:workflows|actions)\/|\.gitlab-ci\.yml|\.circleci\/|\.buildkite\/|\.ci\/|Jenkinsfile|azure-pipelines\.yml)/;
const LOCKFILE = /(?:^|\/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb|go\.sum|\w+\.lock)$/;

/** The parts of files with other uses that decide how the checks run. */
const CHECK_PARTS: Record<string, RegExp> = {
  'package.json': /"(?:scripts|jest|ava|mocha)"\s*:\s*\{(?:"(?:[^"\\]|\\.)*"|[^"}])*/g,
  'pyproject.toml': /^\[tool\.pytest[^\n]*(?:\n(?!\[)[^\n]*)*/gm,
  'setup.cfg': /^\[tool:pytest[^\n]*(?:\n(?!\[)[^\n]*)*/gm,
};

/** What a reviewer should know before trusting a pass. `check` is the configured check command, if there is one. */
export async function warningsFor(
  git: Git,
  base: string,
  head: string,
  files: Work['files'],
  check = '',
): Promise<Work['warnings']> {
  const paths = files.map(({ path }) => path);
  const versions = (path: string): Promise<(string | undefined)[]> =>
    Promise.all([git.read(base, path), git.read(head, path)]);

  const found: Record<string, string[]> = {
    'tests-deleted': await weakenedTests(
      paths.filter((path) => TEST_FILE.test(path)),
      versions,
    ),
    'check-changed': await alteredChecks(
      paths,
      `${check} ${scriptsOf(await git.read(base, 'package.json'))}`,
      versions,
    ),
    'ci-changed': paths.filter((path) => CI_FILE.test(path)),
    'lockfile-changed': paths.filter((path) => LOCKFILE.test(path)),
  };
  return (Object.keys(found) as Warning['kind'][]).flatMap((kind) =>
    found[kind]?.length ? { kind, paths: found[kind] } : [],
  );
}

type Versions = (path: string) => Promise<(string | undefined)[]>;

async function weakenedTests(paths: string[], versions: Versions): Promise<string[]> {
  const count = (text: string | undefined, pattern: RegExp): number => text?.match(pattern)?.length ?? 0;
  const losses: { path: string; before: string }[] = [];
  const arrivals = new Set<string>();
  for (const path of paths) {
    const [before, after] = await versions(path);
    if (before === undefined) {
      arrivals.add(after ?? '');
      continue;
    }
    const isGone = after === undefined && !path.endsWith('.rs');
    const hasFewer =
      count(after, TEST_CASE) < count(before, TEST_CASE) || count(after, SKIPPED) > count(before, SKIPPED);
    if (isGone || hasFewer) losses.push({ path, before });
  }
  // A file that only moved has lost nothing.
  return losses.filter(({ before }) => !arrivals.has(before)).map(({ path }) => path);
}

async function alteredChecks(paths: string[], commands: string, versions: Versions): Promise<string[]> {
  const named = new Set(commands.split(/[\s"';&|]+/).map((word) => word.replace(/^\.\//, '')));
  const altered: string[] = [];
  for (const path of paths) {
    const part = Object.hasOwn(CHECK_PARTS, path) ? CHECK_PARTS[path] : undefined;
    if (part) {
      const [before = [], after = []] = (await versions(path)).map((text) => checkLines(text, part));
      const isOwn = (line: string): boolean => path !== 'package.json' || /^"(?:pre|post)?(?:test|install)/.test(line);
      const isAltered =
        before.some((line) => !after.includes(line)) || after.some((line) => isOwn(line) && !before.includes(line));
      if (isAltered) altered.push(path);
    } else if (CHECK_FILE.test(path) || named.has(path)) {
      altered.push(path);
    }
  }
  return altered;
}

/** Its settings one by one, so that a new layout or another script beside them is no change. */
function checkLines(text: string | undefined, part: RegExp): string[] {
  const section = text?.match(part)?.join('\n') ?? '';
  const settings = section.match(/"[^"\n]+"\s*:\s*"(?:[^"\\]|\\.)*"|^[\w-]+\s*=.*/gm) ?? [];
  return settings.map((setting) => setting.replace(/\s+/g, ''));
}

function scriptsOf(manifest: string | undefined): string {
  return manifest?.match(/"(?:pre|post)?test[^"]*"\s*:\s*"(?:[^"\\]|\\.)*"/g)?.join(' ') ?? '';
}
