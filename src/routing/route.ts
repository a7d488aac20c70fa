import type { Route } from '../core/route.ts';
import { chineseOrder } from './chinese.ts';
import { isForLater, isFramed, isQuestion, isTalk } from './doubts.ts';
import { englishOrder } from './english.ts';
import { languageOf } from './language.ts';
import type { Order } from './order.ts';
import { PROJECT, type Reading, read } from './reading.ts';
import { pointsOf, type Term, termsOf } from './terms.ts';
import { NO_CODE, PLAN_PAPER, sizeOf } from './tier.ts';

/** What each point of evidence leaves of the doubt: two points score 0.64, and four 0.87. */
const DOUBT_LEFT = 0.6;
const VERB_POINTS: Record<Order['kind'], number> = {
  skill: 4,
  code: 1,
  repair: 0.5,
  change: 0,
  make: 0,
  plan: 0,
  wish: -1,
};
const LIFE_POINTS = -2;
/** A message that has not come to its order by then is about something else. */
const ORDER_CLAUSES = 12;
/** "… to my list", where what follows is no part of a program. */
const OWN_THING = /\bmy ((?:[^\s,.]+ ?){1,3})|我的([^,。]{1,8})/g;

/**
 * A message is a job if it gives an order, the order is about software, and nothing around it says otherwise.
 * The mention of a name in `projects` is a sign of coding work.
 */
export function route(
  message: string,
  { threshold, projects = [] }: { threshold: number; projects?: string[] },
): Route {
  const reading = read(message, projects);
  const orders = reading.clauses.slice(0, ORDER_CLAUSES).map((clause) => orderOf(clause));
  // Only the first order counts: in "book a table, then fix the login bug", the assistant has work to do too.
  const at = orders.findIndex(Boolean);
  const order = orders[at];
  const { tier, why } = sizeOf(reading, order);
  const points = order ? evidence(reading, at, order, tier === 'plan') : 0;
  const score = Math.round(100 * (1 - DOUBT_LEFT ** Math.min(Math.max(points, 0), 10))) / 100;
  return { route: score >= threshold ? tier : 'chat', tier, score, reason: why[languageOf(message) ?? 'en'] };
}

function orderOf(clause: string): Order | undefined {
  return (/\p{Script=Han}/u.test(clause) ? chineseOrder(clause) : undefined) ?? englishOrder(clause);
}

function evidence({ text, clauses }: Reading, at: number, order: Order, isPlan: boolean): number {
  const before = clauses.slice(0, at).join(' ');
  const after = clauses.slice(at + 1).join(' ');
  const meant = text.replace(NO_CODE, '');
  if (isFramed(before) || isTalk(meant) || isQuestion(clauses[at] ?? '', after)) return 0;
  if (!isPlan && isForLater(text)) return 0;

  const own = termsOf(order.work);
  const around = termsOf(`${before}\n${after}`);
  const saysNoCode = isPlan && /cod|impl|代码|实现|编码/.test(text.match(NO_CODE)?.join() ?? '');
  const isPlaced = before.includes(PROJECT) || saysNoCode;
  if (!isAboutSoftware(order, own, isPlaced)) return 0;

  const terms = [...own, ...around];
  const strangers = [...order.work.matchAll(OWN_THING)].filter(([, en, zh]) => pointsOf(termsOf(en ?? zh ?? '')) === 0);
  const life = new Set(terms.filter(({ kind }) => kind === 'life').map((term) => term.text)).size + strangers.length;
  const isTechnicalPaper = isPlan && /design doc|tech\w* (?:spec|design)|\b(?:rfc|adr)\b|设计文档/.test(order.object);
  return VERB_POINTS[order.kind] + pointsOf(terms) + (saysNoCode || isTechnicalPaper ? 1.5 : 0) + life * LIFE_POINTS;
}

/** Talk of software around an order is not enough: "the API is down again, make me a coffee". */
function isAboutSoftware({ kind, object }: Order, own: Term[], isPlaced: boolean): boolean {
  if (kind === 'skill') return own.every((term) => term.kind !== 'life');
  if (object === '') return kind === 'repair' || kind === 'code' || pointsOf(own) > 0;
  const thing = termsOf(object);
  const isNew = (kind === 'make' || kind === 'wish') && !PLAN_PAPER.test(object);
  const isWriting = thing.at(-1)?.kind === 'writing' && (isNew || /\b(?:this|my)\b|这/.test(object));
  if (isWriting || thing.some((term) => term.kind === 'life')) return false;
  if (isPlaced) return true;
  return pointsOf(isNew ? thing : own) > 0;
}
