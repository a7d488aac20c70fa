import { posix } from 'node:path';
import { isInside } from '../../core/paths.ts';
import { shellQuoted } from '../../core/text.ts';
import type { Tree } from '../tree.ts';
import type { Candidate, Check, Plan, Site, Step } from './check.ts';
import { candidatesOf } from './ci-job.ts';
import { githubJobs } from './github.ts';
import { gitlabJobs } from './gitlab.ts';
import { isForPeople, isolatesFiles, kindOf } from './meaning.ts';
import { throughCorepack } from './node.ts';
import { obstacleTo } from './obstacles.ts';
import { isCovered } from './overlap.ts';
import { detectProjects } from './projects.ts';
import { type Reached, reachOf } from './reach.ts';
import { callsIn, lineOf, linksOf, programOf, setsShellState } from './shell.ts';

/** The part of `projects.NAME` that concerns checks. */
export interface CheckSettings {
  install?: string;
  check?: string;
  checks?: Record<string, string>;
  hasServices?: boolean;
  /** Where the project is, if it is one package of a larger repository. */
  subfolder?: string;
}

/** What checks a commit: its settings, or else its CI and then whatever its own files add to that. */
export async function planOf(tree: Tree, settings: CheckSettings, canRun: Site['canRun']): Promise<Plan> {
  const { subfolder = '.' } = settings;
  const configured = configuredChecks(settings)?.map((one) => ({ ...one, folder: subfolder }));
  const jobs = configured ? [] : (await Promise.all([githubJobs(tree), gitlabJobs(tree)])).flat();
  const fromCi = jobs
    .flatMap((job) => candidatesOf(job, settings.hasServices ?? false))
    .filter(({ folder }) => isInside(folder, subfolder))
    .map((one) => ({ ...one, command: throughCorepack(one.command, canRun) }));
  const reached = await Promise.all((configured ?? fromCi).map((one) => reachOf(tree, one)));
  const folders = reached.flat().map(({ folder }) => folder);
  const projects = await detectProjects({ tree, folder: subfolder, canRun }, folders);
  const isPossible = ({ command }: Step): boolean => canRun(programOf(command) ?? 'sh');
  const installs = settings.install
    ? [{ command: settings.install, folder: subfolder }]
    : projects.installs.filter(isPossible);

  const plan: Plan = { installs, checks: [], notRun: [] };
  const taken: Reached[][] = [];
  for (const { obstacle: known, ...candidate } of configured ?? [...fromCi, ...projects.candidates]) {
    const reach = await reachOf(tree, candidate);
    const calls = reach.flatMap((script) => script.calls);
    const kind = candidate.kind ?? kindOf(candidate.name, calls);
    const isFromCi = jobs.some(({ file }) => file === candidate.from);
    const name = candidate.folder === subfolder ? candidate.name : `${candidate.folder}: ${candidate.name}`;
    if (!configured) {
      if (await isCovered(tree, reach, taken, isFromCi)) continue;
      if (!isFromCi && kind === 'lint' && calls.some(isForPeople)) continue;
      const obstacle = known ?? (await obstacleTo(candidate, calls, { tree, installs, canRun }));
      if (obstacle) {
        plan.notRun.push({ ...obstacle, name, command: candidate.command, from: candidate.from });
        continue;
      }
    }
    taken.push(reach);
    plan.checks.push({
      ...candidate,
      name: unique(name, plan.checks),
      kind: configured && kind === 'other' ? 'test' : kind,
      env: { ...candidate.env, ...(calls.some(([program]) => program === 'tee') && PIPES_FAIL) },
      parts: await partsOf(tree, candidate, reach),
      isolates: isolatesFiles(calls) || undefined,
      optional: (!isFromCi && fromCi.length > 0 && kind === 'lint') || undefined,
    });
  }
  // A package with no checks of its own is checked with the whole repository.
  if (plan.checks.length === 0 && subfolder !== '.') return planOf(tree, { ...settings, subfolder: '.' }, canRun);
  const leftOut = plan.notRun.filter(({ command }) => !plan.checks.some((check) => check.command === command));
  return { ...plan, notRun: leftOut.filter(({ name }, at) => leftOut.findIndex((one) => one.name === name) === at) };
}

/** `lint | tee lint.log` would otherwise end as `tee` does. */
const PIPES_FAIL = { SHELLOPTS: 'pipefail', npm_config_script_shell: 'bash' };

function configuredChecks({ check, checks }: CheckSettings): Candidate[] | undefined {
  if (!check && !checks) return undefined;
  const named = Object.entries(checks ?? {}).map(([name, command]) => ({
    name,
    command,
    folder: '.',
    from: 'the setting “checks”',
  }));
  return check
    ? [...named, { name: 'check', command: check, folder: '.', from: 'the setting “check”', kind: 'test' }]
    : named;
}

function unique(name: string, checks: Check[]): string {
  let free = name;
  for (let n = 2; checks.some((check) => check.name === free); n++) free = `${name} ${n}`;
  return free;
}

/** The links of the command, or of the package script that it starts. */
async function partsOf(tree: Tree, { command, folder }: Step, reach: Reached[]): Promise<Check['parts']> {
  const script = /^(?:corepack )?(?:npm|pnpm|yarn|bun)(?: run)? ([\w:.-]+)$/.exec(command)?.[1];
  const scriptOf = (name: string): string[] =>
    reach.filter(({ key }) => key === `${posix.join(folder, 'package.json')}#${name}`).map((one) => one.script);
  const texts = script ? [`pre${script}`, script, `post${script}`].flatMap(scriptOf) : [command];
  const links = texts.flatMap(linksOf);
  if (links.length < 2 || links.some(setsShellState)) return undefined;
  return Promise.all(
    links.map(async (link) => {
      const calls = (await reachOf(tree, { command: link, folder })).flatMap((one) => one.calls);
      const name = lineOf(callsIn(link)[0]?.slice(0, 3) ?? []);
      return { name, command: script ? `npm exec -c ${shellQuoted(link)}` : link, kind: kindOf('', calls) };
    }),
  );
}
