import type { Candidate, Site, Step } from './check.ts';
import { deploys, usesDocker } from './meaning.ts';
import { type Call, lineOf, programOf } from './shell.ts';

const BUILT_IN = /^(?:set|cd|test|\[|exit|true|!)$|[/$]/;

/** Why a check cannot run here, as far as can be told beforehand. `calls` are all that it leads to. */
export async function obstacleTo(
  { command, folder }: Step,
  calls: Call[],
  { tree, installs, canRun }: Omit<Site, 'folder'> & { installs: Step[] },
): Promise<Candidate['obstacle']> {
  if (calls.some(deploys)) return { why: 'deploys' };
  if (calls.some(usesDocker)) return { why: 'needs', detail: 'Docker' };
  // They want a set of interpreters, and keep their tests' reports to themselves. pytest runs in their place.
  const matrix = calls.map(lineOf).find((line) => /^(?:tox|nox)(?: |$)/.test(line));
  if (matrix) return { why: 'needs', detail: `${matrix.slice(0, 3)} environments` };

  const program = programOf(command);
  if (!program || BUILT_IN.test(program) || canRun(program)) return undefined;
  const install = installs.find((one) => one.folder === folder && one.command.includes('.venv'))?.command ?? '';
  const lists = await Promise.all([...install.matchAll(/-r (\S+)/g)].map(([, file = '']) => tree.read(folder, file)));
  const isInstalled = [install, ...lists]
    .join(' ')
    .split(/[^\w-]+/)
    .includes(program);
  return isInstalled ? undefined : { why: 'needs', detail: program };
}
