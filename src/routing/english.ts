import { type Imperative, kindsByVerb, SKILL } from './imperative.ts';
import { speller } from './spelling.ts';

const VERBS = kindsByVerb({
  code: 'refactor|implement|reimplement|debug|dockerize|containerize|scaffold|memoize|parameterize|paginate|deprecate|hardcode|instrument|lint|rebase|backport|wire|bump|inline|dedupe|debounce|sanitize|mock|stub|uncomment|comment|code|cache|hotfix|port|migrate',
  repair:
    'fix|investigate and fix|debug and fix|repair|patch|resolve|solve|correct|find and fix|optimize|optimise|speed|harden|audit',
  probe: 'troubleshoot|investigate|diagnose|track down|look into|figure out|find out|sort out|dig into',
  change:
    'add|change|update|upgrade|downgrade|remove|delete|drop|rename|replace|swap|switch|move|extract|split|convert|rewrite|rework|redo|redesign|restructure|reorganize|simplify|clean|cleanup|tidy|improve|extend|integrate|hook|enable|disable|turn|set|setup|configure|increase|decrease|raise|lower|reduce|handle|validate|support|expose|wrap|guard|pin|revert|hide|center|centre|align|strip|modify|edit|tweak|adjust|finish|prevent|consolidate|unify|introduce|persist|return|throw|log|retry|sort|capitalize|format|cover|document|use|put|allow|make|get rid of|rip out|take out|pull out|break up|set up',
  make: 'build|create|write|develop|generate|rebuild|prototype|ship|spin|stand up|whip up|put together|execute|draft',
  plan: 'plan|spec|scope|design|architect|outline|map out|sketch out|think through|come up with',
});
const respell = speller([...VERBS.keys()]);

const LEAD_IN =
  /^(?:[^\p{L}\p{N}/Ⓐ-Ⓩ]+|\d[.)]|@\w+|(?:hey|hi|yo|ok|okay|alright|so|now|also|and|then|just|quick|quickly|first|next|kindly|please|pls|plz|plase|pleas|pelase|deputy|claude|claw|go ahead and|go and|go|lets|let us|time to|try to|try and|help me|(?:can|could|would|will|cna) (?:you|u|ya)|(?:i|we) (?:need|want|would like) (?:you|u) to|id like (?:you|u) to|need (?:you|u) to|(?:have|get|tell|ask|use) (?:claude(?: code)?|codex|gemini|opus|sonnet|haiku|deputy|the agent)(?: to)?|when you (?:get|have) a (?:chance|sec|minute|moment))\b)/u;
const PLACE = /^(?:in|on|for|inside) (?:(?:the|my|our) (?:\S+ ){0,2}?(?:repo|project|app|codebase)|[ⒻⓅ]) /;
const WISH = /^(?:(?:i|we) (?:need|want|would like)|id like|need|give me) (?=an? |\S+ (?:plan|tests?)\b)/;
const RUNS_SKILL = new RegExp(
  `^(?:(?:run|use|do|load|start|try|invoke|kick off|upgrade|update)(?: an?| the| gstacks?| full| quick){0,2} ${SKILL}|(?=/)${SKILL}|gstack (?:/|qa|review|ship|cso|investigate))`,
);
const GETS_WORKING = /^get (?:the|all|our) .{1,60} (?:passing|to pass|green|working|compiling)\b/;
const AUDITS = /^(?:run|do|perform) (?:an? )?(?:full |quick )?(?:security (?:audit|review|scan)|code review|qa)\b/;

/** After these, the first word was a noun: "build failed", "change of plan", "fix for the crash". */
const AFTER_NOUN =
  /^(?:of|fail(?:s|ed|ing)?|pass(?:es|ed|ing)?|broke|broken|done|complete|finished|succeeded|works|on|by|with|time|times|still|looks?|takes?|keeps?|sounds)\b/;
/** As often nouns, so "cache hit rate" is no imperative. They need a "please", or a word that begins an object. */
const NOUNS_TOO =
  /^(?:support|cache|log|code|design|port|format|document|return|comment|spec|scope|patch|draft|outline|audit|build|plan|retry|sort|ship|stub|mock|guard|hook|wire|switch|speed|cover|lint|prototype|hotfix|center|pin)$/;
const BEGINS_OBJECT = /^(?:(?:the|an?|my|our|all|every|this|that|these|it|up|out|me|us|from|to|how|some)\b|[Ⓐ-Ⓩ]|\W*$)/;
const FINITE =
  /\b(?:is|isnt|was|wasnt|are|arent|were|went|took|has been|have been|seems|sucks|worked|landed|shipped|got|will|would|should|might|didnt|doesnt|wont|has|had|needs|looks|feels|keeps|came|ends|means|makes|gives|happened|(?:merged|deployed|done|finished)\W*$)\b/;
const SUBORDINATE =
  /\b(?:so|that|when|whenever|if|where|which|who|why|how|what|because|since|until|but|it|its|they|sure|and)\b/;
const OBJECT_END =
  /\s(?:to|in|into|on|for|from|with|of|at|so|that|which|when|where|and|by|as|using|before|after|across)\b/;
const TOPIC =
  /\b(?:about|regarding|explaining|describing|saying|telling|asking|announcing|comparing|summari[sz]ing|on how|on why|while|meanwhile|what (?:we|i|you)|how i|to learn|to explain|to understand|for learning|to study)\b(?! (?:page|section|screen))/;
const PARTICLE = /^(?:(?:up|out|off|on|me|us)\b ?)+/;
const BARE =
  /^(?:(?:it|this|that|them|these|those|please|pls|plz|now|asap|up|for me|thanks|thx|why)\b ?)*(?:$|\W*$|and\b|[ⓆⓈ])/;

export function englishImperative(clause: string): Imperative | undefined {
  const text = withoutLeadIns(clause);
  const work = (rest: string): string => `${PLACE.exec(clause)?.[0] ?? ''}${rest.split(TOPIC, 1)[0]}`;
  const skill = RUNS_SKILL.exec(text)?.[0];
  if (skill) return isStatement(text) ? undefined : { kind: 'skill', verb: skill, object: '', work: text };
  if (AUDITS.test(text)) return { kind: 'repair', verb: 'audit', object: text, work: work(text) };

  if (GETS_WORKING.test(text)) return { kind: 'repair', verb: 'get', object: text, work: work(text) };

  const wish = WISH.exec(text)?.[0];
  const [verb, length] = wish ? ['want', wish.length] : verbAt(text);
  const kind = wish ? 'wish' : VERBS.get(verb);
  const rest = text.slice(length).trim();
  if (!kind || AFTER_NOUN.test(rest.replace(/^on /, verb === 'turn' ? '' : 'on ')) || isStatement(rest))
    return undefined;
  if (NOUNS_TOO.test(verb) && !BEGINS_OBJECT.test(rest) && !/\b(?:please|pls|plz|you|u|lets)\b/.test(clause))
    return undefined;
  // A heading, as in "update: the migration is out".
  if (rest.startsWith(':') && kind !== 'repair' && kind !== 'plan') return undefined;
  const makes = verb === 'make' && /^(?:me |us )?(?:an?|some) /.test(rest);
  if (!makes && kind !== 'make' && kind !== 'plan' && /^(?:me|us|him|her|everyone|yourself)\b/.test(rest))
    return undefined;
  if (kind === 'repair' && /^for (?!me)/.test(rest)) return undefined;
  const object = BARE.test(rest)
    ? ''
    : (` ${rest.replace(PARTICLE, '')}`.split(TOPIC, 1)[0]?.split(OBJECT_END, 1)[0] ?? '');
  return {
    kind: makes ? 'make' : kind,
    verb,
    object: BARE.test(rest) ? '' : object || rest,
    work: work(rest),
    hasTopic: TOPIC.test(rest),
  };
}

export function withoutLeadIns(clause: string): string {
  let text = clause;
  for (let lead = leadOf(text); lead; lead = leadOf(text)) text = text.slice(lead.length);
  return text;
}

function leadOf(text: string): string | undefined {
  return (LEAD_IN.exec(text) ?? PLACE.exec(text))?.[0];
}

/** The verb that the text begins with, spelt right, and how many characters it took. */
function verbAt(text: string): [string, number] {
  const phrase = [/^\w+ \w+ \w+/, /^\w+ \w+/].map((shape) => shape.exec(text)?.[0] ?? '').find((one) => VERBS.has(one));
  if (phrase) return [phrase, phrase.length];
  const word = /^[a-z]+(?![\w-])/.exec(text)?.[0] ?? '';
  return [word === 'ad' ? 'add' : respell(word), word.length];
}

function isStatement(text: string): boolean {
  return FINITE.test(text.split(SUBORDINATE, 1)[0] ?? '');
}
