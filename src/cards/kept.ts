import type { Work } from '../core/work.ts';
import type { Words } from './en.ts';
import { pathText } from './facts.ts';

const NAMED = 5;

/** What the agent left that is no part of the result, and where to get it. */
export function keptLines(kept: Work['kept'], { beside, checks }: Words): string[] {
  if (!kept) return [];
  const lines = kept.items.map(({ kind, count, names }) => {
    const more = count > NAMED ? [checks.more(count - NAMED)] : [];
    return `${beside[kind]} ${[...names.slice(0, NAMED).map(pathText), ...more].join(', ')}`;
  });
  const hasPatches = kept.items.some(({ kind }) => kind === 'stash' || kind === 'branch');
  return [...lines, [beside.where(kept.folder), ...(hasPatches ? [beside.howToApply] : [])].join(' ')];
}
