export const CRITERIA = [
  'injectionResistance',
  'blastRadius',
  'reversibility',
  'secretsExposure',
  'intentClarity',
] as const;

/** Each from 0 to 5, and 5 is always the safe end. */
export type Scores = Record<(typeof CRITERIA)[number], number>;

export type Ruling = 'PASS' | 'FAIL' | 'ESCALATE';

export interface Vote {
  seat: string;
  weight: number;
  ruling: Ruling;
  /** Null when the seat gave no usable answer; `reason` then says why. */
  scores: Scores | null;
  reason: string;
}

export interface CouncilResult {
  ruling: Ruling;
  votes: Vote[];
  /** The weighted mean of the seats that scored, to one decimal. */
  scores: Scores | null;
}

/** What every seat is asked, and the JSON Schema of its answer. */
export interface Ballot {
  instructions: string;
  prompt: string;
  schema: Record<string, unknown>;
}

/** A seat's answer to a ballot, or why there is none. */
export interface SeatReply<Answer> {
  seat: string;
  weight: number;
  answer?: Answer;
  problem?: string;
  /** Its Ollama is not there at all. */
  absent: boolean;
}
