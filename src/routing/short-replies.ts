import { METHOD_TIERS, type MethodTier } from '../core/route.ts';

/** A message that is nothing but one of a few fixed words, or that begins by saying no. */
export type ShortReply =
  | { kind: 'yes' | 'no' | 'no-because' | 'thanks' | 'stop-all' | 'merge-all' }
  | { kind: 'number'; number: number }
  | { kind: 'status' | 'stop'; job?: string }
  | { kind: 'tier'; tier: MethodTier };

/** No fixed phrase is longer, so no longer message is searched for one. */
const SHORT = 40;

const YES =
  /^(y|yes|yeah|yep|yup|ok|okay|sure|allow|allow it|allow once|approve|approved|go ahead|👍|是|是的|好|好的|可以|行|同意|允许|批准|确认)$/;
const NO = /^(n|no|nope|nah|no thanks|deny|deny it|reject|don't|dont|👎|不|否|不行|不要|不可以|不同意|不允许|拒绝)$/;
const NO_BECAUSE =
  /^(?:(?:no|nope|nah|deny)[\s,.:;!—](?!\s*(?:idea|problem|worries|rush|hurry|clue|one|wonder)\b)|不[\s,.;!。]|不行|不要(?!紧)|不可以|不同意|不允许|拒绝)/;
const THANKS = /^(thanks|thank you|thx|ty|nice|great|cool|perfect|lgtm|got it|🙏|🎉|谢谢|多谢|收到|不错|辛苦了)$/;
const CONTROL =
  /^(?:(status|progress|状态|进度)|stop|cancel|abort|停|停止|停下|停下来|暂停|取消)(?: ?(?:job )?#?(\d+))?$/;
const STOP_ALL = /^(?:(?:stop|cancel) (?:(?:them )?all(?: jobs)?|everything)|全部停止|停止全部)$/;
const MERGE_ALL = /^(?:merge (?:(?:them )?all(?: jobs)?|everything)|全部合并|合并全部)$/;
const CHINESE_TIERS = ['简单', '中等', '重型', '完整', '计划'];

export function shortReplyOf(text: string): ShortReply | undefined {
  const phrase = phraseOf(text);
  if (text.trim().length <= SHORT) {
    const control = CONTROL.exec(phrase.replace(/\?$/, ''));
    if (control && (control[1] || !phrase.endsWith('?'))) {
      return { kind: control[1] ? 'status' : 'stop', job: control[2] };
    }
    if (STOP_ALL.test(phrase)) return { kind: 'stop-all' };
    if (MERGE_ALL.test(phrase)) return { kind: 'merge-all' };
    if (YES.test(phrase)) return { kind: 'yes' };
    if (NO.test(phrase)) return { kind: 'no' };
    if (THANKS.test(phrase)) return { kind: 'thanks' };
    if (/^\d{1,3}\)?$/.test(phrase)) return { kind: 'number', number: Number.parseInt(phrase, 10) };
    const tier = METHOD_TIERS.find((name, index) => phrase === name || phrase === CHINESE_TIERS[index]);
    if (tier) return { kind: 'tier', tier };
  }
  return NO_BECAUSE.test(phrase) ? { kind: 'no-because' } : undefined;
}

/** The start of a message without what does not change its meaning: case, width, "please" and a full stop. */
export function phraseOf(text: string): string {
  return text
    .trim()
    .slice(0, SHORT + 1)
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/[\s.!。~]+$/, '')
    .replace(/^please |,? (?:please|pls)$|吧$/, '');
}
