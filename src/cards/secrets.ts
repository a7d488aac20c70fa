import type { JobView } from '../core/job.ts';
import type { Leak } from '../core/leak.ts';
import type { Words } from './en.ts';
import { pathText } from './facts.ts';
import { shortCommit } from './words.ts';

const LISTED = 10;

export function secretLines({ work, landing }: JobView, words: Words): string[] {
  if (!work?.secrets || landing) return [];
  return [words.secrets.blocked, ...leakLines(work.secrets, words), words.secrets.wayOut];
}

export function leakLines(leaks: Leak[], { secrets }: Words): string[] {
  const lines = leaks.slice(0, LISTED).map(({ path, commit, kind, source }) => {
    const what = secrets.kind[kind] + (source ? ` (${pathText(source)})` : '');
    return secrets.at(path && pathText(path), shortCommit(commit), what);
  });
  return leaks.length > LISTED ? [...lines, secrets.more(leaks.length - LISTED)] : lines;
}
