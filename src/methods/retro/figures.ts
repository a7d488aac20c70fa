import { localDate } from '../../core/calendar.ts';
import type { Commit } from '../../workspace/history.ts';

/** A longer pause between one person's commits ends a session. */
const SESSION_GAP_MINUTES = 45;
const TEST_FILE =
  /(?:^|\/)(?:tests?|specs?|__tests__|e2e)\/|[._-](?:test|spec)\.\w+$|(?:^|\/)test_[^/]*$|[a-z]Tests?\.\w+$/;
const PULL_REQUEST = /^Merge pull request #(\d+)|\(#(\d+)\)$/;
const AI = /@(?:anthropic|openai|cursor|aider)\.(?:com|chat)|copilot|gemini|codex|claude code/i;
const KINDS: [string, RegExp][] = [
  ['feat', /^(?:feat|feature|add|implement)(?:s|ed)?\b|^(?:新增|添加|实现)/i],
  ['fix', /^(?:fix|bugfix|hotfix|revert)(?:e?s|ed)?\b|^修复/i],
  ['refactor', /^(?:refactor|perf|style)\b|^重构/i],
  ['test', /^tests?\b|^测试/i],
  ['docs', /^(?:docs?|document)\b|^文档/i],
  ['chore', /^(?:chore|build|ci|bump|release)\b/i],
];

export interface Totals {
  commits: number;
  contributors: number;
  pullRequests: number;
  added: number;
  removed: number;
  net: number;
  testLines: number;
  /** Of the lines added. */
  testPercent: number;
  activeDays: number;
  sessions: number;
  sessionMinutes: number;
  aiAssisted: number;
}

/** A merge repeats the lines of the commits that it brings in, so it counts only as a pull request. */
export function totalsOf(all: Commit[]): Totals {
  const commits = all.filter(({ isMerge }) => !isMerge);
  const files = commits.flatMap((commit) => commit.files);
  const added = sum(files.map((file) => file.added));
  const removed = sum(files.map((file) => file.removed));
  const testLines = sum(files.filter(({ path }) => TEST_FILE.test(path)).map((file) => file.added));
  const sessions = sessionLengths(commits);
  return {
    commits: commits.length,
    contributors: new Set(commits.map(({ email }) => email)).size,
    pullRequests: pullRequestsIn(all).length,
    added,
    removed,
    net: added - removed,
    testLines,
    testPercent: percent(testLines, added),
    activeDays: new Set(commits.map(({ at }) => localDate(at))).size,
    sessions: sessions.length,
    sessionMinutes: Math.round(sum(sessions)),
    aiAssisted: commits.filter(({ coAuthors, email }) => AI.test(`${coAuthors} ${email}`)).length,
  };
}

/** In minutes, from each session's first commit to its last. `commits` are oldest first. */
export function sessionLengths(commits: Commit[]): number[] {
  return [...Map.groupBy(commits, ({ email }) => email).values()].flatMap((own) => {
    const lengths: number[] = [];
    for (const [index, { at }] of own.entries()) {
      const pause = (at - (own[index - 1]?.at ?? -Infinity)) / 60_000;
      lengths.push(pause > SESSION_GAP_MINUTES ? 0 : (lengths.pop() ?? 0) + pause);
    }
    return lengths;
  });
}

/** For each number that a subject names, the commit that landed it: the last. */
export function pullRequestsIn(commits: Commit[]): Commit[] {
  const numbered = commits.flatMap((commit) => {
    const [, merged, squashed] = PULL_REQUEST.exec(commit.subject) ?? [];
    return (merged ?? squashed) ? [[merged ?? squashed, commit] as const] : [];
  });
  return [...new Map(numbered).values()];
}

export function kindOf({ subject }: Commit): string {
  return KINDS.find(([, words]) => words.test(subject))?.[0] ?? 'other';
}

export function linesOf({ files }: Commit): number {
  return sum(files.map(({ added, removed }) => added + removed));
}

/** Top folders by the number of commits that touch them. */
export function areasOf(commits: Commit[]): Count[] {
  const folderOf = (path: string): string => (path.includes('/') ? `${path.split('/')[0]}/` : './');
  return tally(commits.flatMap(({ files }) => [...new Set(files.map(({ path }) => folderOf(path)))]));
}

export interface Count {
  name: string;
  count: number;
}

/** The most frequent first. */
export function tally(names: string[]): Count[] {
  const counts = Array.from(Map.groupBy(names, String), ([name, { length }]) => ({ name, count: length }));
  return counts.sort((a, b) => b.count - a.count || a.name.localeCompare(b.name));
}

export function percent(part: number, whole: number): number {
  return whole > 0 ? Math.round((100 * part) / whole) : 0;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
