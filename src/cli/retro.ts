import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { DeputyError } from '../core/errors.ts';
import type { DeputyPaths } from '../core/paths.ts';
import { oneLine } from '../core/text.ts';
import type { Count, Totals } from '../methods/retro/figures.ts';
import { type Retro, retroOf } from '../methods/retro/retro.ts';
import { listProjects } from '../runner/projects.ts';
import { readConfig } from '../store/config-file.ts';
import { repositoryAround } from '../workspace/around.ts';
import { type JsonOption, print, table } from './terminal.ts';

const ROWS: [string, keyof Totals][] = [
  ['Commits', 'commits'],
  ['Contributors', 'contributors'],
  ['Pull requests', 'pullRequests'],
  ['Lines added', 'added'],
  ['Lines removed', 'removed'],
  ['Tests, % of added', 'testPercent'],
  ['Active days', 'activeDays'],
  ['Sessions', 'sessions'],
  ['AI-assisted', 'aiAssisted'],
];

/** Needs no runner and no configuration, so that the retro skill works when it is installed alone. */
export async function printRetro(
  paths: DeputyPaths,
  window: string,
  options: JsonOption & { project?: string; branch?: string },
): Promise<void> {
  const retro = await retroOf(folderOf(paths, options.project ?? '.'), window, options.branch);
  print(options, retro, retroText(retro));
}

function folderOf(paths: DeputyPaths, project: string): string {
  if (existsSync(project)) return repositoryAround(resolve(project)) ?? resolve(project);
  const projects = existsSync(paths.config) ? listProjects(readConfig(paths.config)) : [];
  const known = projects.find(({ name }) => name === project);
  if (known) return known.path;
  throw new DeputyError('not-found', `There is no folder or project ${JSON.stringify(project)}. Check --project.`);
}

function retroText(retro: Retro): string {
  const { totals, earlier, sessions, streakDays, focus, pullRequestSizes: sizes } = retro;
  const title = `${retro.project}, ${retro.from} to ${retro.to}, on ${retro.branches.join(' and ')}`;
  const shallow = retro.isShallow ? '\nThis clone is shallow, so figures may be off: `git fetch --unshallow`.' : '';
  if (totals.commits === 0) return `${title}${shallow}\nNo commits. Try a longer window, such as 30d, or --branch.`;

  const counts = (list: Count[]): string => list.map(({ name, count }) => `${oneLine(name, 60)} ${count}`).join(', ');
  const facts = [
    ['Kinds', counts(retro.kinds)],
    ['Most changed', counts(retro.hotspots.slice(0, 5))],
    ['Focus', focus ? `${focus.percent}% of commits in ${oneLine(focus.folder, 60)}` : ''],
    [
      'Busiest hours',
      `${retro.hours
        .slice(0, 3)
        .map(({ name }) => `${name}:00`)
        .join(', ')}; ${retro.lateCommits} late at night`,
    ],
    ['Sessions', `${sessions.deep} deep, ${sessions.medium} medium, ${sessions.micro} micro`],
    [
      'PR sizes',
      totals.pullRequests > 0
        ? Object.entries(sizes)
            .map(([size, count]) => `${count} ${size}`)
            .join(', ')
        : '',
    ],
    ['Streak, days', `team ${streakDays.team}, you ${streakDays.you}`],
    [
      'Biggest',
      retro.biggest
        .slice(0, 1)
        .map(({ hash, subject, lines }) => `${hash} ${oneLine(subject, 70)} (${lines} lines)`)
        .join(),
    ],
    ['Tags', retro.tags.join(', ')],
    ['Weeks', retro.weeks.map((week) => `${week.from}: ${week.totals.commits}`).join(', ')],
  ];
  const authors = retro.authors.map(({ name, isYou, commits, added, removed, areas }) => [
    isYou ? `${name} (you)` : name,
    `${commits} commit${commits === 1 ? '' : 's'}`,
    `+${added} -${removed}`,
    oneLine(areas.join(' '), 60),
  ]);
  return [
    title + shallow,
    table([[' ', 'now', 'before'], ...ROWS.map(([label, key]) => [label, `${totals[key]}`, `${earlier[key]}`])]),
    table(authors),
    table(facts.filter(([, value]) => value)),
  ].join('\n\n');
}
