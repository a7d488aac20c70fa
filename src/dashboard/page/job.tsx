import type { VNode } from 'preact';
import { statusCard } from '../../cards/job.ts';
import { visible } from '../../cards/visible.ts';
import type { Command } from '../../commands/command.ts';
import { head } from '../../core/text.ts';
import { call, useCall } from './api.ts';
import { CardView, Problem } from './card.tsx';
import { Checks } from './checks.tsx';
import { Diff } from './diff.tsx';
import { download } from './download.ts';
import { Timeline } from './timeline.tsx';
import { type Asks, Waiting } from './waiting.tsx';

const TABS = ['timeline', 'diff', 'checks', 'evidence'];
const TASK_LENGTH = 600;

export function Job({ id, tab = 'timeline', asks }: { id: string; tab?: string; asks: Asks }): VNode {
  const { data: job, problem } = useCall('show', { job: id }, 2000);
  if (!job) return <Problem text={problem} />;
  const reply = (text: string): Command => ({ verb: 'reply', job: job.id, text });
  const box = { hint: 'Send a follow-up', command: reply, label: 'Send' };
  return (
    <div class="job">
      <a href="#/">← All jobs</a>
      <h1>{visible(head(job.task, TASK_LENGTH))}</h1>
      <p class="facts">{visible(`${job.agent} · ${job.method} · asked by ${job.requester} · ${job.branch}`)}</p>
      <Waiting asks={asks} job={job.id} />
      <CardView card={statusCard(job, 'en')} box={job.landing?.state === 'discarded' ? undefined : box} />
      <nav class="tabs" aria-label="Parts of the job">
        {TABS.map((name) => (
          <a key={name} href={`#/${id}/${name}`} aria-current={name === tab ? 'page' : undefined}>
            {name}
          </a>
        ))}
      </nav>
      {tab === 'timeline' && <Timeline job={job} />}
      {tab === 'diff' && <Diff key={job.work?.head} job={job.id} />}
      {tab === 'checks' && <Checks job={job} />}
      {tab === 'evidence' && <Evidence key={job.status} job={job.id} />}
    </div>
  );
}

function Evidence({ job }: { job: string }): VNode {
  const { data, problem } = useCall('evidence.status', { job });
  if (!data) return <Problem text={problem} />;
  async function save(): Promise<void> {
    download(`job-${job}.json`, [JSON.stringify(await call('evidence.export', { job }), null, 2)]);
  }
  if (data.status !== 'verified') return <Problem text={`The evidence does not verify. ${data.problem}`} />;
  return (
    <section class="panel">
      <p>
        <span class="pill success">Verified</span>{' '}
        {`The chain of ${data.entries} entries is whole, and its signature holds.`}
      </p>
      <dl>
        <dt>Root hash</dt>
        <dd>{data.rootHash}</dd>
        <dt>Key</dt>
        <dd>{data.keyId}</dd>
      </dl>
      <button type="button" onClick={save}>
        Download the bundle
      </button>
    </section>
  );
}
