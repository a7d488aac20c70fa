import type { Route } from '../core/route.ts';
import { chineseImperative } from './chinese.ts';
import { englishImperative } from './english.ts';
import { evidence } from './evidence.ts';
import type { Imperative } from './imperative.ts';
import { languageOf } from './language.ts';
import { read } from './reading.ts';
import { sizeOf } from './tier.ts';

/** What each point of evidence leaves of the doubt: two points score 0.64, and four 0.87. */
const DOUBT_LEFT = 0.6;
const MOST_POINTS = 10;
/** A message that has not come to its imperative by then is about something else. */
const IMPERATIVE_CLAUSES = 12;

/**
 * A message is a job if it has an imperative about software, and nothing around it says otherwise.
 * The mention of a name in `projects` is a sign of coding work.
 */
export function route(
  message: string,
  { threshold, projects = [] }: { threshold: number; projects?: string[] },
): Route {
  const reading = read(message, projects);
  const imperatives = reading.clauses.slice(0, IMPERATIVE_CLAUSES).map(imperativeOf);
  // Only the first imperative counts: in "move my dentist, then fix the login bug", the assistant has work to do too.
  const at = imperatives.findIndex(Boolean);
  const imperative = imperatives[at];
  const { tier, why } = sizeOf(reading, imperative);
  const points = imperative ? evidence(reading, at, imperative, tier === 'plan') : 0;
  const score = Math.round(100 * (1 - DOUBT_LEFT ** Math.min(Math.max(points, 0), MOST_POINTS))) / 100;
  return { route: score >= threshold ? tier : 'chat', tier, score, reason: why[languageOf(message) ?? 'en'] };
}

function imperativeOf(clause: string): Imperative | undefined {
  return (/\p{Script=Han}/u.test(clause) ? chineseImperative(clause) : undefined) ?? englishImperative(clause);
}
