import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { en } from '../../cards/en.ts';
import { timeAndCost } from '../../cards/facts.ts';
import { visible } from '../../cards/visible.ts';
import { isActive, type JobView } from '../../core/job.ts';
import { oneLine } from '../../core/text.ts';
import type { OutputOf } from '../../runner/operations/table.ts';
import { useCall } from './api.ts';
import { Charts } from './charts.tsx';
import { type Asks, Waiting } from './waiting.tsx';

const PAGE = 15;

export function Home({ overview }: { overview: OutputOf<'overview'> & Asks }): VNode {
  const [limit, setLimit] = useState(PAGE);
  const { active, approvals, questions } = overview;
  const { data: jobs = [] } = useCall('jobs', { limit: limit + active.length }, 3000);
  const ended = jobs.filter(({ status }) => !isActive(status));
  return (
    <div class="columns">
      <div>
        <h2>Needs you</h2>
        <Waiting asks={overview} />
        {approvals.length + questions.length === 0 && <p class="empty">Nothing is waiting for you.</p>}
        <h2>Live</h2>
        <Jobs
          jobs={active}
          empty={'No job is running. Start one from your chat, or with deputy run "fix the failing test".'}
        />
        <h2>Finished</h2>
        <Jobs jobs={ended} empty="No results yet." />
        {ended.length >= limit && (
          <button type="button" onClick={() => setLimit(limit + 4 * PAGE)}>
            Show older
          </button>
        )}
      </div>
      <Charts />
    </div>
  );
}

function Jobs({ jobs, empty }: { jobs: JobView[]; empty: string }): VNode {
  if (jobs.length === 0) return <p class="empty">{empty}</p>;
  return (
    <ul class="jobs">
      {jobs.map((job) => {
        const state = job.landing?.state ?? job.status;
        return (
          <li key={job.id}>
            <a href={`#/${job.id}`}>
              <strong>{visible(oneLine(job.task, 140))}</strong>
              <span class={`pill ${state}`}>{en.status[state]}</span>
              <small>
                {visible(`#${job.id} · ${job.project.name} · ${job.agent} · ${job.method} · ${timeAndCost(job, en)}`)}
              </small>
              {job.activity && <code>{visible(job.activity.text)}</code>}
              {job.progress && isActive(job.status) && <progress value={job.progress.done} max={job.progress.total} />}
            </a>
          </li>
        );
      })}
    </ul>
  );
}
