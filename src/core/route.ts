export const METHOD_TIERS = ['simple', 'medium', 'heavy', 'full', 'plan'] as const;

export type MethodTier = (typeof METHOD_TIERS)[number];

export type Language = 'en' | 'zh';

export interface Route {
  /** `tier`, or `chat` when the score is below the threshold. */
  route: MethodTier | 'chat';
  /** Always the best of the five. */
  tier: MethodTier;
  /** From 0 to 1: how surely the message asks for coding work now. */
  score: number;
  /** A few words for the start card, in the message's language. */
  reason: string;
}
