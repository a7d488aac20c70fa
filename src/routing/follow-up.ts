import type { JobView } from '../core/job.ts';
import { phraseOf } from './short-replies.ts';

const STARTS_AS_ADDITION = /^(?:(?:oh|ok|and),? )?(?:and|also|plus|actually)\b|^(?:另外|还有|顺便|再|对了)/;
const ENDS_POINTING_BACK =
  /\b(?:too|as well|instead|(?:for|to|about|mention|cover) (?:it|that|this))(?:,? (?:please|pls))?[\s.!?]{0,3}$/i;
const NAMES_THE_CHANGE =
  /\b(?:th(?:is|at)|your) (?:change|fix|branch)\b|\bmerge conflict|这[个次](?:改动|修改|分支)|刚才/i;
const NAMES_A_FAILURE = /\b(?:fail\w*|errors?|tests?|checks?)\b|失败|报错|测试/i;

/** Whether an order that could start a job of its own may be meant for this earlier one. */
export function mayContinue(text: string, { id, status }: Pick<JobView, 'id' | 'status'>): boolean {
  return (
    STARTS_AS_ADDITION.test(phraseOf(text)) ||
    ENDS_POINTING_BACK.test(text.trim()) ||
    NAMES_THE_CHANGE.test(text) ||
    new RegExp(`#${id}\\b`).test(text) ||
    (status === 'checks-failed' && NAMES_A_FAILURE.test(text))
  );
}
