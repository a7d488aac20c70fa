import type { VNode } from 'preact';
import { approvalCard, questionCard } from '../../cards/ask.ts';
import type { Approval, PendingQuestion } from '../../core/job.ts';
import { CardView } from './card.tsx';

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
          box={{
            hint: 'If you deny it, tell the agent why',
            command: (reason) => ({ verb: 'deny', id: approval.id, reason }),
          }}
        >
          {link(approval.job)}
        </CardView>
      ))}
      {asks.questions.filter(isShown).map((question) => (
        <CardView
          key={question.id}
          card={questionCard(question, 'en')}
          box={{
            hint: 'Or answer in your own words',
            command: (text) => ({ verb: 'answer', id: question.id, text }),
            label: 'Answer',
          }}
        >
          {link(question.job)}
        </CardView>
      ))}
    </>
  );
}
