import { homedir } from 'node:os';
import { relative, resolve } from 'node:path';
import type { Action } from '../../core/action.ts';
import type { Subject } from '../../core/panel.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import { head } from '../../core/text.ts';
import type { Citation } from '../../methods/panel-steps.ts';
import { placeOnDisk } from '../../process/place.ts';
import { comparisonBase } from '../../workspace/collect.ts';
import { patchUpTo } from '../../workspace/patch.ts';
import { ownerGit, type Workspace } from '../../workspace/workspace.ts';
import { headOf, startOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { CloneNeeds } from './clone.ts';

type Needs = Pick<CloneNeeds, 'store' | 'settings' | 'workspaces'> & { paths: DeputyPaths };

/** What goes into a prompt. Seats read the rest in their folder. */
const SHOWN_LENGTH = 100_000;
const SHOWN_FILES = 60;
const LISTED_LENGTH = 20_000;

export async function showSubject(needs: Needs, job: Job, subject: Subject): Promise<string> {
  if (subject.kind === 'paths') return showFiles(needs, job, subject.paths);
  const workspace = needs.workspaces.of(job);
  const start = startOf(job);
  // With no commit beneath them, all files are uncommitted.
  if (subject.kind === 'uncommitted' && start.kind !== 'commit') return showFiles(needs, job, ['.']);
  const since = subject.kind === 'job' ? await comparisonBase(workspace, start, headOf(job)) : start.beneath;
  if (!since) return '';
  const { text } = await patchUpTo(4 * SHOWN_LENGTH, ownerGit(workspace, start), ['--stat=400', since, headOf(job)]);
  return head(await needs.store.redact(head(text, 2 * SHOWN_LENGTH)), SHOWN_LENGTH);
}

/** The files' names, then the lines of as many as fit. One that the gate would not let a seat read is only named. */
async function showFiles(needs: Needs, job: Job, paths: string[]): Promise<string> {
  const workspace = needs.workspaces.of(job);
  const { policy, env } = needs.settings.lastGood();
  const git = ownerGit(workspace, startOf(job));
  const entries = await git.list(['ls-tree', '-r', '-z', '--long', headOf(job), '--', ...paths]);
  const files = entries.flatMap((entry) => {
    const [, size, path] = /^100\d+ blob \w+ +(\d+)\t(.*)$/s.exec(entry) ?? [];
    return path ? { path, size: Number(size) } : [];
  });
  if (files.length === 0) return '';

  const home = env.HOME ?? homedir();
  const place = placeOnDisk({
    scope: 'job',
    workspace: workspace.clone,
    paths: needs.paths,
    home,
    allowedHosts: [],
  });
  const parts = [head(files.map(({ path }) => path).join('\n'), LISTED_LENGTH)];
  let room = SHOWN_LENGTH;
  for (const { path, size } of files.slice(0, SHOWN_FILES)) {
    const read: Action = { kind: 'read', tool: 'subject', input: {}, paths: [resolve(workspace.clone, path)] };
    if (size > room || policy.classify(read, place).tier > 'L1') continue;
    const text = (await git.read(headOf(job), path)) ?? '';
    if (text.includes('\0')) continue;
    room -= size;
    const lines = linesOf(text).map((line, index) => `${index + 1}\t${line}`);
    parts.push(`==> ${path} <==\n${lines.join('\n')}`);
  }
  return needs.store.redact(parts.join('\n\n'));
}

/** Looks in git, not in the clone, so that neither `..` nor a link leads anywhere else. */
export async function locateCitations(
  workspace: Workspace,
  job: Job,
  citations: Citation[],
): Promise<(string | null)[]> {
  const git = ownerGit(workspace, startOf(job));
  const tracked = new Set(await git.list(['ls-tree', '-r', '-z', '--name-only', headOf(job)]));
  const pathOf = (file: string): string => relative(workspace.clone, resolve(workspace.clone, file.trim()));
  const lengths = new Map<string, number>();
  for (const path of new Set(citations.map(({ file }) => pathOf(file)))) {
    const text = tracked.has(path) ? await git.read(headOf(job), path) : undefined;
    lengths.set(path, text === undefined ? 0 : linesOf(text).length);
  }
  return citations.map(({ file, line }) =>
    line >= 1 && line <= (lengths.get(pathOf(file)) ?? 0) ? pathOf(file) : null,
  );
}

function linesOf(text: string): string[] {
  return text.split(/\r?\n/);
}
