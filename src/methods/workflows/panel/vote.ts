import { z } from 'zod';
import { oneLine } from '../../../core/text.ts';
import { readPrompt } from '../../../process/prompt.ts';
import { labelOf, type Member, type Panel } from './panel.ts';
import { json } from './readers.ts';

const voteSchema = z.object({ claim: z.coerce.number(), yes: z.boolean(), why: z.string().default('') });

interface Count {
  claim: string;
  ayes: number;
  carried: boolean;
  unanimous: boolean;
}

export interface Poll {
  counts: Count[];
  facts: string[];
  /** Each claim with its count, and the reasons of those who said no. */
  text: string;
  /** Every seat voted, and every claim has a majority. */
  clean: boolean;
}

/** Every member says yes or no to the same claims, unaware of the others. A ballot that skips a claim is void. */
export async function vote(
  panel: Panel,
  name: string,
  members: Member[],
  question: string,
  claims: string[],
): Promise<Poll> {
  const ballot = z
    .object({ votes: z.array(voteSchema) })
    .transform(({ votes }) => votes.toSorted((a, b) => a.claim - b.claim))
    .refine((votes) => votes.length === claims.length && votes.every(({ claim }, index) => claim === index + 1));
  const listed = claims.map((claim, index) => `${index + 1}. ${claim}`).join('\n');
  const round = await panel.require(
    name,
    members,
    ({ role }) => ({ prompt: readPrompt('seats/vote', { role, question, claims: listed }) }),
    json(ballot),
  );

  const { words } = panel;
  const voters = round.answers.length;
  const counts = claims.map((claim, index) => {
    const noes = round.answers.filter(({ value }) => !value[index]?.yes);
    const ayes = voters - noes.length;
    const dissent = noes.map(
      (no) => `   - ${words.dissent}, ${labelOf(no)}: ${oneLine(no.value[index]?.why ?? '', 600)}`,
    );
    const text = [`${index + 1}. [${words.ayes(ayes, voters)}] ${claim}`, ...dissent].join('\n');
    return { claim, ayes, carried: ayes * 2 > voters, unanimous: ayes === voters, text };
  });
  const [turnout, ...absences] = panel.attendance(round);
  return {
    counts,
    facts: [`${words.vote}: ${turnout}`, ...absences],
    text: counts.map(({ text }) => text).join('\n'),
    clean: round.failures.length === 0 && counts.every(({ carried }) => carried),
  };
}
