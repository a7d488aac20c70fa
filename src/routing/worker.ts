/** Who is to do a task, as far as its words say. */
interface Worker {
  agent?: string;
  model?: string;
}

const CODING =
  '(?:fix|debug|refactor|implement|investigate|review|rewrite|add|change|update|rename|remove|bump|build|plan)';
/** These name who is to work, whatever the name. */
const ADDRESSED = [
  /^(?:(?:please|pls|can you|could you),? )*(?:have|let|ask|tell|get) ([\w.-]+) /,
  /^@?([\w.-]+) ?[:,：，] ?/,
  /^(?:请|麻烦)?(?:让|叫|交给) ?([a-z\d.-]+)/,
  new RegExp(`(?:^|[,.:;] )(?:please |pls )?(?:use|using|with) ([\\w.-]+?)(?: ?[,:]|(?: to| and)? ${CODING}\\b|\\W*$)`),
  /(?:^|[,，。])请?用 ?([a-z\d.-]+) ?(?:来|帮我)?(?:修|改|重构|实现|排查|$)/,
  /\b(?:fix|debug|refactor|investigate)\b(?!.*(?:integrat|compatib|connect)).* (?:with|using|use) ([\w.-]+?)\W*$/,
  // No product is built with these, so they are never part of a feature.
  /(?<!\b(?:replace|swap|integrat|compatib).*)\b(?:with|using|use) (codex|opus|sonnet|haiku)\W*$/,
];
const MODELS = { claude: /^(?:opus|sonnet|haiku|claude-\w+-\d)/, codex: /^(?:gpt-|o\d\b)/, gemini: /^gemini-\d/ };
const MENTION = /(?:\b(?:use|using|with)|用) ?(?:claude|codex|gemini|opus|sonnet|haiku|gpt)|\beffort\b/i;
/** A task names its worker at its start or its end. */
const READ_LENGTH = 300;

/** "Use Gemini to caption uploads" names none: it may describe a feature. */
export function workerOf(task: string, agents: string[]): Worker {
  const ends = task.length > 2 * READ_LENGTH ? `${task.slice(0, READ_LENGTH)} ${task.slice(-READ_LENGTH)}` : task;
  const text = ends.trim().toLowerCase().replace(/\s+/g, ' ');
  const names = ADDRESSED.flatMap((pattern) => pattern.exec(text)?.[1] ?? []);
  const model = names.find(agentOfModel);
  return { agent: names.find((name) => agents.includes(name)), model };
}

export function agentOfModel(model: string): string | undefined {
  return Object.entries(MODELS).find(([, pattern]) => pattern.test(model))?.[0];
}

/** It speaks of an agent, a model or an effort in a way that `workerOf` cannot be sure of. */
export function mayNameWorker(task: string): boolean {
  const { agent, model } = workerOf(task, Object.keys(MODELS));
  const mentions = task.split(MENTION).length - 1;
  return mentions > [agent, model].filter(Boolean).length;
}

export function mentionsWorker(text: string): boolean {
  return MENTION.test(text);
}
