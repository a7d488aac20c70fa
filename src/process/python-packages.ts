import { constants, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';

const LISTS = ['requirements.txt', 'tests/requirements.txt', 'requirements/base.txt'].concat(
  ['dev', 'test', 'tests'].flatMap((use) => [
    `requirements-${use}.txt`,
    `requirements_${use}.txt`,
    `requirements/${use}.txt`,
    `${use}-requirements.txt`,
  ]),
);
const DEPENDENCY_KEY = /^(?:(?:optional-|dev-)?dependencies|dependency-groups|requires)$/;
/** A name from the index, with extras, versions or a marker. One with `@` comes from somewhere else. */
const REQUIREMENT = /^\s*([a-z\d][\w.-]*)\s*(?:$|[[(<>=!~;#\\][^@]*$)/i;
const MAX_BYTES = 1_000_000;

/** Whether pyproject.toml or a requirements file in `folder` lists the package of this pip argument. */
export function declaresPythonPackage(folder: string, requirement: string): boolean {
  const wanted = packageOf(requirement);
  if (wanted === undefined) return false;
  const listed = LISTS.flatMap((name) => readOrSkip(join(folder, name), (text) => text.split(/\r?\n/)));
  const inPyproject = readOrSkip(join(folder, 'pyproject.toml'), (text) => requirementsIn(parse(text), false));
  return [...listed, ...inPyproject].some((line) => packageOf(line) === wanted);
}

function packageOf(requirement: string): string | undefined {
  return REQUIREMENT.exec(requirement)?.[1]
    ?.toLowerCase()
    .replace(/[-_.]+/g, '-');
}

function requirementsIn(value: unknown, isDependencies: boolean): string[] {
  if (Array.isArray(value)) return isDependencies ? value.filter((entry) => typeof entry === 'string') : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    requirementsIn(inner, isDependencies || DEPENDENCY_KEY.test(key)),
  );
}

/** The agent can put anything here, such as a pipe that never ends. What cannot be read declares nothing. */
function readOrSkip(path: string, requirements: (text: string) => string[]): string[] {
  try {
    const stats = lstatSync(path);
    if (!stats.isFile() || stats.size > MAX_BYTES) return [];
    const flag = constants.O_NONBLOCK | constants.O_NOFOLLOW;
    // Node takes numeric flags here too, which its types leave out.
    return requirements(new TextDecoder().decode(readFileSync(path, { flag: flag as unknown as string })));
  } catch {
    return [];
  }
}
