import { posix } from 'node:path';
import type { Warning } from '../core/checks.ts';
import type { Work } from '../core/work.ts';
import { isObeyed } from '../policy/obeyed.ts';

const CI_FILE =
  /^(?:\.github\/(?:workflows|actions)\/|\.gitlab-ci\.yml|\.circleci\/|\.buildkite\/|\.ci\/|Jenkinsfile|azure-pipelines\.yml)/;
const LOCKFILE = /^(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb|go\.sum|\w+\.lock)$/;
const MANIFEST =
  /^(?:package\.json|pnpm-workspace\.yaml|pyproject\.toml|Pipfile|go\.mod|Cargo\.toml|Gemfile|composer\.json|.*\.gemspec)$/;

/** What the names of the changed files should tell a reviewer. The checks add what only a run can show. */
export function warningsAbout(files: Work['files']): Warning[] {
  const paths = files.map(({ path }) => path);
  const named = (pattern: RegExp): string[] => paths.filter((path) => pattern.test(posix.basename(path)));
  const all: Warning[] = [
    { kind: 'obeyed-changed', paths: paths.filter(isObeyed) },
    { kind: 'ci-changed', paths: paths.filter((path) => CI_FILE.test(path)) },
    // With its manifest, a lock file changes for a reason that the diff shows.
    { kind: 'lockfile-changed', paths: named(MANIFEST).length > 0 ? [] : named(LOCKFILE) },
  ];
  return all.filter((warning) => warning.paths.length > 0);
}
