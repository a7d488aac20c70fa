import type { Route } from '../core/route.ts';
import { chineseImperative } from './chinese.ts';
import { CHINESE_QUESTION } from './doubts.ts';
import { englishImperative, withoutLeadIns } from './english.ts';
import { evidence } from './evidence.ts';
import type { Imperative } from './imperative.ts';
import { languageOf } from './language.ts';
import { type Reading, read } from './reading.ts';
import { sizeOf } from './tier.ts';

/** What each point of evidence leaves of the doubt: two points score 0.64, and four 0.87. */
const DOUBT_LEFT = 0.6;
const MOST_POINTS = 10;
/** A message that has not come to its imperative by then is about something else. */
const IMPERATIVE_CLAUSES = 12;
/** A word by itself, as in "Bob, can you…", is most often a name. */
const LONE_WORD = /^(?:(?!thanks|thx|asap)[a-z]+|\p{Script=Han}{2,3})\P{L}*$/u;
const ASKS = /^(?:how|what|where|which|who|why|when|is|are|does|explain|describe|tell me|walk me)s?\b/;

interface RouteOptions {
  threshold: number;
  projects?: string[];
  /** It was said in a room, and not to the assistant by name. */
  isOverheard?: boolean;
}

/**
 * A message is a job if it has an imperative about software, and nothing around it says otherwise.
 * The mention of a name in `projects` is a sign of coding work.
 */
export function route(message: string, { threshold, projects = [], isOverheard }: RouteOptions): Route {
  const reading = read(message, projects);
  const imperatives = reading.clauses.slice(0, IMPERATIVE_CLAUSES).map(imperativeOf);
  // Only the first imperative counts: in "move my dentist, then fix the login bug", the assistant has work to do too.
  const at = imperatives.findIndex(Boolean);
  const imperative = imperatives[at];
  const { tier, why } = sizeOf(reading, imperative);
  const isForAnother = isOverheard && namesSomeone(reading, imperatives);
  const points = imperative && !isForAnother ? evidence(reading, at, imperative, tier === 'plan') : 0;
  const score = Math.round(100 * (1 - DOUBT_LEFT ** Math.min(Math.max(points, 0), MOST_POINTS))) / 100;
  return { route: score >= threshold ? tier : 'chat', tier, score, reason: why[languageOf(message) ?? 'en'] };
}

/** Whether a task only asks about the code, and orders nothing. */
export function onlyAsks(task: string): boolean {
  const { clauses } = read(task, []);
  const asks = (clause: string): boolean => ASKS.test(withoutLeadIns(clause)) || CHINESE_QUESTION.test(clause);
  const isQuestion = /[?？吗呢]\s*$/.test(task) || /^(?:how|why|explain)\b/i.test(task);
  return isQuestion && clauses.some(asks) && !clauses.some((clause) => !asks(clause) && imperativeOf(clause));
}

function namesSomeone({ text, clauses }: Reading, imperatives: (Imperative | undefined)[]): boolean {
  const isName = (clause: string, at: number): boolean => !imperatives[at] && LONE_WORD.test(withoutLeadIns(clause));
  return /(?<!\w)@\w+(?![\w/])/.test(text) || clauses.some(isName);
}

function imperativeOf(clause: string): Imperative | undefined {
  return (/\p{Script=Han}/u.test(clause) ? chineseImperative(clause) : undefined) ?? englishImperative(clause);
}
