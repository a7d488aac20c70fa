import type { VNode } from 'preact';
import { approvalCard, questionCard } from '../../cards/ask.ts';
import type { Approval, PendingQuestion } from '../../core/job.ts';
import { CardView, Output } from './card.tsx';

export interface Asks {
  approvals: Approval[];
  questions: PendingQuestion[];
}

/** What waits for the user: all of it, or that of one job. */
export function Waiting({ asks, job }: { asks: Asks; job?: string }): VNode {
  const isShown = (ask: { job: string | null }): boolean => job === undefined || ask.job === job;
  const link = (id: string | null) => !job && id && <a class="corner" href={`#/${id}`}>{`Open #${id}`}</a>;
  return (
    <>
      {asks.approvals.filter(isShown).map((approval) => (
        <CardView
          key={approval.id}
          card={approvalCard(approval, 'en')}
          box={{ hint: 'If you deny it, tell the agent why', command: `deny ${approval.id}` }}
        >
          {link(approval.job)}
        </CardView>
      ))}
      {asks.questions.filter(isShown).map((question) => {
        const card = questionCard(question, 'en');
        const box = { hint: 'Or answer in your own words', command: `answer ${question.id}`, label: 'Answer' };
        return (
          <CardView key={question.id} card={card} box={box}>
            {link(question.job)}
            {card.attachment && (
              <details>
                <summary>The whole text</summary>
                <Output text={question.text} />
              </details>
            )}
          </CardView>
        );
      })}
    </>
  );
}
