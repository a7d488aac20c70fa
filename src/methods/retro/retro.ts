import { basename } from 'node:path';
import { localDate, midnight } from '../../core/calendar.ts';
import { type Commit, readHistory } from '../../workspace/history.ts';
import {
  areasOf,
  type Count,
  kindOf,
  linesOf,
  percent,
  pullRequestsIn,
  sessionLengths,
  type Totals,
  tally,
  totalsOf,
} from './figures.ts';
import { MAX_DAYS, type Period, periodsOf, streak } from './period.ts';

const LISTED = 10;

interface Shipped {
  hash: string;
  subject: string;
  author: string;
  lines: number;
}

export interface Retro {
  project: string;
  branches: string[];
  /** Local dates, both included. */
  from: string;
  to: string;
  /** The clone lacks older history, so every figure may be off. */
  isShallow: boolean;
  totals: Totals;
  /** The period of the same length before this one. */
  earlier: Totals;
  /** The checkout's owner first, then by commits. */
  authors: (Totals & { name: string; isYou: boolean; areas: string[] })[];
  streakDays: { team: number; you: number };
  kinds: Count[];
  hotspots: Count[];
  focus: { folder: string; percent: number } | null;
  /** Commits by local hour, as "09". */
  hours: Count[];
  lateCommits: number;
  sessions: { deep: number; medium: number; micro: number; linesPerHour: number | null };
  pullRequestSizes: { small: number; medium: number; large: number; huge: number };
  biggest: Shipped[];
  tags: string[];
  /** Newest first; empty for less than two weeks. */
  weeks: Pick<Retro, 'from' | 'totals'>[];
}

/** A repository's recent work in figures, all counted from git. */
export async function retroOf(folder: string, window: string, branch?: string, now = new Date()): Promise<Retro> {
  const { current, earlier } = periodsOf(window, now);
  const reach = { branch, since: new Date(earlier.since), activeSince: new Date(midnight(now, -MAX_DAYS)) };
  const { branches, me, commits: read, activity, isShallow } = await readHistory(folder, reach);
  const during = ({ since, until }: Period): Commit[] => read.filter(({ at }) => at >= since && at < until);
  const all = during(current);
  const commits = all.filter(({ isMerge }) => !isMerge);
  const totals = totalsOf(all);
  const [busiest] = areasOf(commits);
  const hours = commits.map(({ at }) => new Date(at).getHours());
  const minutes = sessionLengths(commits);
  const sizes = pullRequestsIn(all).map(linesOf);
  const streakOf = (own: typeof activity): number =>
    streak(
      own.map(({ at }) => at),
      now,
    );
  return {
    project: basename(folder),
    branches,
    from: localDate(current.since),
    to: localDate(now.getTime()),
    isShallow,
    totals,
    earlier: totalsOf(during(earlier)),
    authors: authorsOf(commits, me),
    streakDays: { team: streakOf(activity), you: streakOf(activity.filter(({ email }) => email === me)) },
    kinds: tally(commits.map(kindOf)),
    hotspots: tally(commits.flatMap(({ files }) => files.map(({ path }) => path))).slice(0, LISTED),
    focus: busiest ? { folder: busiest.name, percent: percent(busiest.count, commits.length) } : null,
    hours: tally(hours.map((hour) => String(hour).padStart(2, '0'))),
    lateCommits: between(hours, 22) + between(hours, 0, 5),
    sessions: {
      deep: between(minutes, 50),
      medium: between(minutes, 20, 50),
      micro: between(minutes, 0, 20),
      linesPerHour: totals.sessionMinutes > 0 ? Math.round((60 * totals.added) / totals.sessionMinutes) : null,
    },
    pullRequestSizes: {
      small: between(sizes, 0, 100),
      medium: between(sizes, 100, 500),
      large: between(sizes, 500, 1500),
      huge: between(sizes, 1500),
    },
    biggest: commits
      .map((commit) => ({ hash: commit.hash, subject: commit.subject, author: commit.name, lines: linesOf(commit) }))
      .sort((a, b) => b.lines - a.lines)
      .slice(0, LISTED),
    tags: all.flatMap(({ tags }) => tags),
    weeks: weeksOf(current, now).map((week) => ({ from: localDate(week.since), totals: totalsOf(during(week)) })),
  };
}

function authorsOf(commits: Commit[], me: string): Retro['authors'] {
  const authors = Array.from(
    Map.groupBy(commits, ({ email }) => email),
    ([email, own]) => ({
      name: own.at(-1)?.name ?? email,
      isYou: email === me,
      areas: areasOf(own)
        .slice(0, 3)
        .map(({ name }) => name),
      ...totalsOf(own),
    }),
  );
  return authors.sort((a, b) => Number(b.isYou) - Number(a.isYou) || b.commits - a.commits);
}

/** Whole weeks only: a stub of one would look like a slump. */
function weeksOf({ since }: Period, now: Date): Period[] {
  const weeks: Period[] = [];
  for (let end = 1; midnight(now, end - 7) >= since; end -= 7) {
    weeks.push({ since: midnight(now, end - 7), until: midnight(now, end) });
  }
  return weeks.length > 1 ? weeks : [];
}

function between(values: number[], from: number, below = Infinity): number {
  return values.filter((value) => value >= from && value < below).length;
}
