import type { Progress } from '../core/agent.ts';
import { oneLine } from '../core/text.ts';

const STEP = /\b(?:step|phase|task|stage|wave) (\d{1,3}) ?(?:of|\/) ?(\d{1,3})\b[:. –—-]*(.*)/i;
const CHINESE_STEP = /第 ?(\d{1,3}) ?\/ ?(\d{1,3}) ?(?:步|阶段)[：:，\s]*(.*)/;
const FRACTION =
  /(?:^\[|progress:? )(\d{1,4}) ?\/ ?(\d{1,4})\b|\b(\d{1,4}) ?(?:\/|of) ?(\d{1,4}) (?:\w+ )?(?:done|completed?)\b/i;
const PERCENT = /(?:progress|进度)[^\d\n]{0,24}(\d{1,3}) ?%|\b(\d{1,3}) ?% (?:done|completed?)\b/i;

/** Progress that an agent states in so many words. Other numbers, such as "80% coverage" or a date, are none. */
export function progressIn(text: string): Progress | undefined {
  for (const line of text.slice(-4000).split('\n').reverse()) {
    const progress = progressInLine(line);
    if (progress && progress.total > 0 && progress.done >= 0 && progress.done <= progress.total) return progress;
  }
  return undefined;
}

function progressInLine(line: string): Progress | undefined {
  const step = STEP.exec(line) ?? CHINESE_STEP.exec(line);
  if (step) {
    const isOver = /^(?:is )?(?:done|completed?|finished|已?完成)/i.test(step[3] ?? '');
    const phase = isOver ? undefined : oneLine(step[3]?.replaceAll('*', '') ?? '', 80) || undefined;
    return { done: Number(step[1]) - (isOver ? 0 : 1), total: Number(step[2]), phase };
  }
  const [done, total = 100] = (FRACTION.exec(line) ?? PERCENT.exec(line))?.slice(1).filter(Boolean).map(Number) ?? [];
  return done === undefined ? undefined : { done, total };
}

/** Progress through an agent's to-do list. */
export function progressOf(items: { title: string; status: string }[]): Progress | undefined {
  if (items.length === 0) return undefined;
  const current = items.find(({ status }) => status === 'in_progress');
  const done = items.filter(({ status }) => status === 'completed').length;
  return { done, total: items.length, phase: current && oneLine(current.title, 80) };
}
