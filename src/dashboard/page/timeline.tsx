import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { councilLine } from '../../cards/ask.ts';
import { en } from '../../cards/en.ts';
import { describeEvent } from '../../cards/event-line.ts';
import { visible } from '../../cards/visible.ts';
import type { DeputyEvent, LoggedEvent } from '../../core/events.ts';
import { isActive, type JobView } from '../../core/job.ts';
import { call } from './api.ts';
import { Blocks } from './card.tsx';

/** Only this many rows are drawn at once, which keeps a job of any length smooth. */
const PAGE = 200;
const POLL_MS = 25_000;

const isRisky = ({ event }: LoggedEvent): boolean =>
  event.type === 'action.judged' ? event.tier >= 'L3' : /^(?:council|approval)\./.test(event.type);

export function Timeline({ job }: { job: JobView }): VNode {
  const events = useEvents(job);
  const [{ riskyOnly, back }, setView] = useState({ riskyOnly: false, back: 0 });
  const shown = (riskyOnly ? events.filter(isRisky) : events).toReversed();
  const turn = (label: string, by: number, disabled: boolean): VNode => (
    <button type="button" disabled={disabled} onClick={() => setView({ riskyOnly, back: back + by })}>
      {label}
    </button>
  );
  return (
    <section class="panel">
      <div class="buttons">
        <label>
          <input type="checkbox" checked={riskyOnly} onChange={() => setView({ riskyOnly: !riskyOnly, back: 0 })} />{' '}
          Only risky actions
        </label>
        <small class="tally">{`${shown.length.toLocaleString('en')} events, newest first`}</small>
        {shown.length > PAGE && [turn('Newer', -PAGE, back === 0), turn('Older', PAGE, back + PAGE >= shown.length)]}
      </div>
      <ol class="timeline">
        {shown.slice(back, back + PAGE).map(({ seq, at, event }) => {
          const body = describe(event, job);
          return (
            body && (
              <li key={seq}>
                <time dateTime={at}>{new Date(at).toTimeString().slice(0, 8)}</time>
                <div>{body}</div>
              </li>
            )
          );
        })}
      </ol>
    </section>
  );
}

/** The job's events so far, and more as they come. */
function useEvents({ id, status, landing, pullRequest }: JobView): LoggedEvent[] {
  const [events, setEvents] = useState<LoggedEvent[]>([]);
  useEffect(() => {
    const left = new AbortController();
    async function follow(): Promise<void> {
      for (let all = events, ended = false; !ended; ) {
        const page = await call('events', { job: id, from: all.length, waitMs: POLL_MS }, left.signal);
        all = [...all, ...page.events];
        ended = page.ended;
        setEvents(all);
      }
    }
    // The page as a whole reports a runner that is gone.
    follow().catch(() => {});
    return () => left.abort();
  }, [id, isActive(status), landing?.state, pullRequest]);
  return events;
}

function describe(event: DeputyEvent, job: JobView): VNode | undefined {
  switch (event.type) {
    case 'job.created':
      return <p>{visible(`Asked by ${event.job.requester}`)}</p>;
    case 'action.judged':
      return (
        <>
          <span class={`pill ${event.tier}`}>{event.tier}</span> <code>{visible(event.action)}</code>
          {(event.by !== 'policy' || !event.allowed) && (
            <small>{visible(`${event.allowed ? 'Allowed' : 'Denied'} by ${event.by} · ${event.reason}`)}</small>
          )}
        </>
      );
    case 'council.voted':
      return (
        <>
          <p>{councilLine(event.result, en)}</p>
          {event.result.votes.map(({ seat, ruling, reason }, index) => (
            <small key={index}>
              <span class={`pill ${ruling}`}>{ruling}</span> {visible(`${seat}: ${reason}`)}
            </small>
          ))}
        </>
      );
    case 'approval.requested':
      return <p>Asked a person</p>;
    case 'approval.decided':
      return <p>{visible(`${event.by}: ${event.decision}${event.reason ? `, “${event.reason}”` : ''}`)}</p>;
    case 'agent.said':
      return <blockquote>{visible(event.text)}</blockquote>;
    default: {
      const line = describeEvent(event, { ...job, language: 'en' });
      if (typeof line !== 'object') return line ? <p>{visible(line)}</p> : undefined;
      return (
        <>
          <b>{visible(line.title)}</b>
          {event.type !== 'job.ended' && <Blocks card={line} />}
        </>
      );
    }
  }
}
