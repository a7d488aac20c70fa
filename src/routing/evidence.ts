import { isFramed, isQuestion, isTalk, needsArranging } from './doubts.ts';
import type { Imperative } from './imperative.ts';
import { FILE, PLAN_FILE, PROJECT, type Reading } from './reading.ts';
import { pointsOf, type Term, termsOf } from './terms.ts';
import { NO_CODE, PLAN_PAPER } from './tier.ts';

const VERB_POINTS: Record<Imperative['kind'], number> = {
  skill: 4,
  code: 1,
  repair: 0.5,
  probe: 0.5,
  change: 0,
  make: 0,
  plan: 0,
  wish: -1,
};
const LIFE_POINTS = -2;
/** For a design document, or a plan "with no code yet": only programmers ask for either. */
const TECHNICAL_PLAN_POINTS = 1.5;

/** "… to my list", where what follows may be no part of a program. */
const OWN_THING = /\bmy ((?:[^\s,.]+ ?){1,3})|我的([^,。]{1,8})/g;
const DESTINATION = /\b(?:to|on|onto) ((?:my|our|the)(?: [^\s,.]+){1,2})|[加放]到([^,。]{1,12})/;
const PERSONAL =
  /\b(?:account|plan|subscription|profile|card|password|skills|knowledge|bill|order)\b(?! (?:page|api|model))|账号|账户|会员|密码|水平|能力/;
const BUILDS_PROGRAM =
  /^(?:build|develop|create|开发|搭建?|做|写) .*(?:\b(?:app|website|bot|portal|saas|platform|dashboard)$|小程序|网站|系统|app|机器人)/;
const FAULT =
  /\b(?:why|bugs?|crash\w*|errors?|fail\w*|broke\w*|breaks?|slow\w*|leak\w*|flaky|wrong|twice|sometimes|throws?|hangs?|blank|missing|typos?|regress\w+|tim(?:es|ing) out|[45]0\ds?|(?:not|isnt|arent|doesnt|dont|wont|cant) \w+)\b|Ⓢ|错|崩溃|闪退|失败|白屏|挂了|慢|超时|泄[漏露]|问题|原因|不[了上对出过生]|没反应/;
const TECHNICAL_PAPER =
  /design doc|(?:tech\w*|implementation|migration) (?:spec|design|plan)|\b(?:rfc|adr)\b|设计文档|技术方案/;
/** "Write a regex for dates" wants an answer in the chat. So does whoever must say what language it is to be in. */
const SNIPPET =
  /\b(?:function|regex|query|script|code|class|command|algorithm|loop|program|python|java|javascript|js|golang|rust|ruby|php|perl|bash|html|css|sql|c)\b|函数|正则|脚本|代码|sql|算法/;
/** Material that was pasted into the chat, and is wanted back there. */
const PASTED =
  /\b(?:this|that|these|my) (?:\S+ )?(?:json|yaml|xml|csv|sql|code|snippet|function|query|regex|script|html|css)\b|\b(?:this|these|it|that) (?:as|into)\b|\b(?:following|below|above)\b|这段|下面|以下|[{}]|\w=|\w\(\S/;
/** A longer message tells all that there is to know, which an order about a project seldom needs to. */
const SELF_CONTAINED = 200;
/** Parts of many programs, but to make one is seldom to program: "create an invoice for the website". */
const GOODS =
  /^(?:invoice|logo|icon|banner|chart|table|account|order|profile|title|label|link|file|folder|pdf|csv|payment|subscription|booking|invite|comment|log|copyright|product|版本|图标|标题|文案|列表|账号|订单|通知|消息|评论)$/;
const HAS_HOME = /\b(?:in|to|for) the |\b(?:our|repo)\b|[ⒻⓅ]|项目|仓库|模块/;
/** Who may see a repository is no change to it. */
const MEMBERSHIP =
  /^(?:@?\w+|\w+ and \w+) (?:(?:to|from) (?:the|our|my) (?:\S+ )?(?:github|gitlab|org|server)\b|from (?:the|our) (?:\S+ )?repo|as (?:an? )?(?:collaborator|reviewer|admin|maintainer|owner))|\baccess to\b/;

/** How many points speak for the imperative in clause `at` being coding work that is wanted now. */
export function evidence(reading: Reading, at: number, imperative: Imperative, isPlan: boolean): number {
  const { text, clauses } = reading;
  const before = clauses.slice(0, at).join(' ');
  const after = clauses.slice(at + 1).join(' ');
  if (
    isFramed(before.replace(NO_CODE, '')) ||
    isTalk(text.replace(NO_CODE, '')) ||
    isQuestion(clauses[at] ?? '', after)
  )
    return 0;
  if (needsArranging(text, isPlan) || isOtherBusiness(imperative, text)) return 0;
  if (imperative.kind !== 'skill' && wantsAnswerInChat(reading, imperative)) return 0;

  const own = termsOf(imperative.work).map((term) =>
    mayBeAside(term, imperative) ? { ...term, points: term.points / 2 } : term,
  );
  const saysNoCode = isPlan && /cod|impl|代码|实现|编码/.test(text.match(NO_CODE)?.join() ?? '');
  const isPlaced = before.includes(PROJECT) || text.includes(PLAN_FILE) || saysNoCode;
  if (!isAboutSoftware(imperative, own, isPlaced || (imperative.object === '' && FAULT.test(before)))) return 0;

  // With an everyday verb and an unknown object, only the clause itself can say that this is code.
  const isVague =
    imperative.kind === 'change' &&
    imperative.object !== '' &&
    termsOf(imperative.object).length === 0 &&
    pointsOf(own) < 1;
  // Mere news before an imperative lends it nothing: "the API is out! Add beer to the order".
  const leadsUp =
    isPlaced || imperative.object === '' || FAULT.test(before) || pointsOf(own) >= 1 || before.endsWith(':');
  const earlier = termsOf(before).filter(({ kind }) => leadsUp || kind === 'life');
  const later = termsOf(after).filter(({ kind }) => (!imperative.hasTopic && !isVague) || kind === 'life');
  const terms = [...earlier, ...own, ...later];
  const strangers = [...imperative.work.matchAll(OWN_THING)].filter(([, en, zh]) => isPersonal(en ?? zh ?? ''));
  // A new program may be for anything: "a web app for booking rooms".
  const buildsProgram = BUILDS_PROGRAM.test(`${imperative.verb} ${imperative.object}`);
  const lifeTerms = buildsProgram ? [] : terms.filter(({ kind }) => kind === 'life');
  const life = new Set(lifeTerms.map((term) => term.text)).size + strangers.length;
  const isTechnicalPlan = saysNoCode || (isPlan && TECHNICAL_PAPER.test(imperative.object));
  const shapes = [
    isTechnicalPlan ? TECHNICAL_PLAN_POINTS : 0,
    buildsProgram ? 1 : 0,
    imperative.kind === 'plan' ||
    PLAN_PAPER.test(imperative.object) ||
    /\bfrom \S+ to \S+|\bto v?\d/.test(imperative.work)
      ? 0.5
      : 0,
    imperative.object === '' && FAULT.test(before) ? 0.5 : 0,
  ];
  return shapes.reduce((sum, one) => sum + one, VERB_POINTS[imperative.kind] + pointsOf(terms) + life * LIFE_POINTS);
}

/** After a verb of the trade, or in "make the API faster", the unknown word is no cause for doubt. */
function mayBeAside({ describes }: Term, { kind, verb }: Imperative): boolean {
  return describes && kind !== 'code' && !(kind === 'change' && verb === 'make');
}

function isPersonal(possession: string): boolean {
  return termsOf(possession)[0]?.kind !== 'software' || PERSONAL.test(possession);
}

function wantsAnswerInChat({ text, hasPaste }: Reading, { kind, verb, object, work }: Imperative): boolean {
  if (text.includes(PROJECT)) return false;
  if (hasPaste || text.length > SELF_CONTAINED) return !work.includes(FILE) || kind === 'make';
  if (PASTED.test(text)) return !work.includes(FILE);
  const isNew = kind === 'make' || kind === 'wish' || verb === 'code';
  if (HAS_HOME.test(work) || PLAN_PAPER.test(object) || /tests?\b|测试|单测/.test(object)) return false;
  return verb === 'write' || (isNew && SNIPPET.test(work));
}

function isOtherBusiness({ kind, verb, object, work }: Imperative, text: string): boolean {
  // "Look into GraphQL" is research.
  if (kind === 'probe') return !FAULT.test(text);
  if (/^(?:add|put|move|加|添加|加入)$/.test(verb) && endsUpInLife(text)) return true;
  // "Update Sarah on the bug".
  if (verb === 'update' && /^(?:the )?[a-z]+ (?:on|re|that)\b/.test(work)) return pointsOf(termsOf(object)) === 0;
  return /^(?:add|remove|drop)$/.test(verb) && MEMBERSHIP.test(work) && pointsOf(termsOf(object)) === 0;
}

/** However many software words go onto a reading list, it stays a reading list. */
function endsUpInLife(text: string): boolean {
  const [, en, zh] = DESTINATION.exec(text) ?? [];
  const place = en ?? zh ?? '';
  return /^(?:my|我的)/.test(place) ? isPersonal(place) : termsOf(place).at(-1)?.kind === 'life';
}

/** Talk of software around an imperative is not enough: "the API is down again, make me a coffee". */
function isAboutSoftware({ kind, object }: Imperative, own: Term[], isPlaced: boolean): boolean {
  if (kind === 'skill') return own.every((term) => term.kind !== 'life');
  if (object === '') return ['repair', 'probe', 'code'].includes(kind) || isPlaced || pointsOf(own) > 0;
  const thing = termsOf(object);
  const isNew = (kind === 'make' || kind === 'wish') && !PLAN_PAPER.test(object);
  const isWriting = thing.at(-1)?.kind === 'writing' && (isNew || /\b(?:this|my)\b|这/.test(object));
  const isGoods = (isNew || kind === 'plan') && GOODS.test(thing.at(-1)?.text ?? '') && pointsOf(thing) < 1.5;
  if (isWriting || isGoods || thing.some((term) => term.kind === 'life')) return false;
  return isPlaced || (isNew ? thing : own).some(({ points }) => points > 0);
}
