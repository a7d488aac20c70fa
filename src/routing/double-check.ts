import type { Command } from '../commands/command.ts';

const AGENT = '(?<agent>claude|codex|gemini)';
const THEN_PR =
  '(?:,? (?:and then|and|then|before you) (?:open|make|create|raise|send) (?:an? |the )?(?:pr|pull request))?';
const ENGLISH = new RegExp(
  `^(?:(?:ok|now|please|pls|can you|could you),? ){0,3}(?:(?:get|have|ask|let) ${AGENT} (?:to )?(?:review|check|double[- ]?check)|double[- ]?check)` +
    String.raw`(?: it| this| that| the (?:work|change|fix|diff)| (?:job )?#?(?<job>\d+))?(?: with (?<other>claude|codex|gemini))?(?: first)?${THEN_PR}(?:,? (?:please|pls))?$`,
);
const CHINESE = new RegExp(
  String.raw`^请?(?:让|叫|用|找) ?${AGENT} ?再?(?:复查|复核|检查|审查|看看|看)(?:一下|一遍|下)?(?: ?#?(?<job>\d+))?(?:,? ?(?:然后|再|之后)(?:开|提)个? ?pr)?吧?$`,
);
const LONGEST = 120;

/** "Have Codex double-check it", for the job that it names or else `atHand`. The result card then offers the PR. */
export function doubleCheckOf(text: string, atHand: string | null | undefined): Command | undefined {
  if (text.length > LONGEST) return undefined;
  const phrase = text
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replace(/[\s.!?。]+$/, '');
  const { agent, other, job: named } = (ENGLISH.exec(phrase) ?? CHINESE.exec(phrase))?.groups ?? {};
  const reviewer = agent ?? other;
  // A bare "double-check that" may be about anything that the assistant has said.
  const job = named ?? (reviewer && atHand);
  return job ? { verb: 'start', task: `#${job}`, method: 'review', options: { fix: true, reviewer } } : undefined;
}
