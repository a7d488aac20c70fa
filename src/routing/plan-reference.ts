/** How a request points at a saved plan. With no field set, it means the latest one. */
export interface PlanReference {
  path?: string;
  job?: string;
  /** Words that say which plan: "billing" in "build the billing plan". */
  topic: string[];
}

/** A request says what it builds on at its start, and reading on would only cost time. */
const READ_LENGTH = 1000;
const PATH = /(?<![\w/.-])(?:\.\/)?(plans\/[^\s"'`<>]+?\.md)(?![\w/])/;
const VERB = String.raw`\b(?:build|implement|execute|carry out|follow|go (?:ahead )?with|proceed with|start on)\s+`;
/** In "the plan selector" and "the plan page", the plan is part of the product. */
const PHRASE_END = String.raw`(?=\s*(?:$|[\n,.;:!(#])|\s+(?:for|about|on|of|from|in|we|you|i|that|now|please|pls|but|and|then|with|without|except|today|above)\b)`;
const ENGLISH = new RegExp(
  String.raw`${VERB}(?:the|that|this|our|my|your|yesterdays|todays|[a-z]+['’]s)\s+((?:[\w'’-]+\s+){0,4}?)plan${PHRASE_END}(?:\s+(?:for|about|on)\s+([^\n,.;!]*))?`,
  'i',
);
const NUMBERED = new RegExp(`${VERB}(?:plan\\s*#?|#)(\\d+)\\s*(?:$|[,.!])`, 'i');
const CHINESE =
  /(?:按照?|根据|依照|把)([^，。！\n]{0,20}?)(?:方案|计划)[，,\s]*(?:开始|来|去|把.{1,12}?)?(?:开发|实现|实施|执行|落地|做|写)|(?:执行|实现|实施|落实)([^，。！\n]{0,20}?)(?:方案|计划)(?!任务|页|表|列表|书)/;
const HOLDS_BACK = /\b(?:don['’]?t|do not|not yet|never|before|until|wait)\b|不要|别|先不|暂不|之前先|[?？吗]\s*$/i;
const GO_AHEAD =
  /^(?:(?:ok|okay|yes|great|good|looks good|lgtm|now|please|go ahead and|let['’]?s)[\s,.!]+)*(?:(?:build|implement|do|ship)(?: (?:it|that|this))?|go ahead)(?: now| please)?[\s.!]*$|^(?:好的?|可以|行)?[，,\s]*(?:开始)?(?:开发|实现|开工|动手|做)(?:它|吧)?[。！!\s]*$/i;
const FILLER = new Set(
  'the a an of for to and in now please me saved last latest previous earlier same whole full new above approved reviewed implementation yesterday today'.split(
    ' ',
  ),
);
const CHINESE_FILLER = /[那这]一?[个份]?|刚才|之前|上次|昨天|今天|上面|我们|你|写|做|出|保存|的/g;

/** Undefined unless the request asks to build a plan that exists already. */
export function planReference(request: string): PlanReference | undefined {
  const text = request.slice(0, READ_LENGTH);
  const path = PATH.exec(text)?.[1];
  if (path) return { path, topic: [] };
  const numbered = NUMBERED.exec(text)?.[1];
  if (numbered) return { job: numbered, topic: [] };
  const [phrase, ...about] = ENGLISH.exec(text) ?? CHINESE.exec(text) ?? [];
  if (!phrase) return undefined;
  const job = /(?:plan (?:from|in|of) (?:job )?|plan |按照?\s*)#(\d+)/i.exec(text)?.[1];
  return { job, topic: topicWords(about.join(' ')) };
}

/** In answer to a plan, "build it" is enough. */
export function asksToBuild(reply: string): boolean {
  const text = reply.trim().slice(0, READ_LENGTH);
  return GO_AHEAD.test(text) || (planReference(text) !== undefined && !HOLDS_BACK.test(text));
}

/** Chinese has no spaces, so each pair of characters stands for a word. */
function topicWords(text: string): string[] {
  const words = text
    .toLowerCase()
    .replace(/['’]s\b/g, '')
    .replace(CHINESE_FILLER, ' ');
  const pairs = Array.from(words.matchAll(/(?=(\p{Script=Han}{2}))/gu), ([, pair = '']) => pair);
  const others = words.replace(/\p{Script=Han}/gu, ' ').match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...pairs, ...others.filter((word) => !FILLER.has(word))];
}
