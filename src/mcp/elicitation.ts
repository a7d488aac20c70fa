import { type InputRequest, inputRequired } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { approvalCard, questionCard } from '../cards/ask.ts';
import type { Card } from '../cards/card.ts';
import { visible } from '../cards/visible.ts';
import type { Client } from '../client/client.ts';
import { DeputyError } from '../core/errors.ts';
import type { Approval, Caller, PendingQuestion } from '../core/job.ts';
import type { Language } from '../core/route.ts';

export type Waiting = { approval: Approval } | { question: PendingQuestion };

const responseSchema = z.object({
  action: z.enum(['accept', 'decline', 'cancel']),
  content: z.object({ decision: z.string(), reason: z.string(), answer: z.string().trim() }).partial().nullish(),
});

/** The same card that a chat would get, as a form for the client to show its user. Nothing in it is chosen in advance. */
export function formFor(waiting: Waiting, language: Language): InputRequest {
  if ('question' in waiting) {
    const message = textOf(questionCard(waiting.question, language));
    return inputRequired.elicit({ message, requestedSchema: z.object({ answer: z.string() }) });
  }
  const { approval } = waiting;
  const decision = z.enum(['deny', 'allow', ...(approval.grantable ? ['allow-for-job'] : [])]);
  const requestedSchema = z.object({ decision, reason: z.string().optional() });
  return inputRequired.elicit({ message: textOf(approvalCard(approval, language)), requestedSchema });
}

/** Passes the user's answer on. False if they put the form aside, which leaves the ask open. */
export async function settle(client: Client, caller: Caller, waiting: Waiting, response: unknown): Promise<boolean> {
  const { action, content } = responseSchema.safeParse(response).data ?? {};
  const { decision, reason, answer } = (action === 'accept' && content) || {};
  const person: Caller = { ...caller, via: 'person' };
  try {
    if ('question' in waiting) {
      if (!answer) return false;
      await client.call('answer', { id: waiting.question.id, text: answer }, person);
    } else if (decision === 'allow' || decision === 'allow-for-job') {
      await client.call('approve', { id: waiting.approval.id, forJob: decision === 'allow-for-job' }, person);
    } else {
      if (decision !== 'deny' && action !== 'decline') return false;
      await client.call('deny', { id: waiting.approval.id, reason }, person);
    }
  } catch (error) {
    // It was settled meanwhile, from a chat or a terminal.
    if (!(error instanceof DeputyError && error.code === 'conflict')) throw error;
  }
  return true;
}

function textOf({ title, blocks, attachment }: Card): string {
  return visible([title, ...blocks.map(({ text }) => text), ...(attachment ? [attachment.text] : [])].join('\n\n'));
}
