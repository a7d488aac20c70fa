import type { JobView } from '../core/job.ts';
import { head, tail } from '../core/text.ts';
import { answerOf, summaryOf } from './summary.ts';

const MAX_TEXT = 12_000;
const MAX_DOCUMENT = 26_000;
const MAX_ITEMS = 40;
const MAX_RESULT = 30_000;

/** JSON that a model can afford to read: jobs as their summaries, and long lists and texts cut. */
export function toolResult(result: unknown): string {
  const json = JSON.stringify(result, (key, value: unknown) => {
    if (isJobView(value)) return { ...summaryOf(value), document: key === '' ? answerOf(value) : undefined };
    if (key === 'document' && value) return head(String(value), MAX_DOCUMENT);
    // What matters in a log is its end.
    if (typeof value === 'string') return (key === 'text' ? tail : head)(value, MAX_TEXT);
    if (!Array.isArray(value) || value.length <= MAX_ITEMS) return value;
    return [...value.slice(0, MAX_ITEMS), `and ${value.length - MAX_ITEMS} more`];
  });
  return head(json, MAX_RESULT);
}

export function isJobView(value: unknown): value is JobView {
  return value instanceof Object && 'requester' in value && 'filesChanged' in value;
}
