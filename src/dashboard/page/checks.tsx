import type { VNode } from 'preact';
import { en } from '../../cards/en.ts';
import { checksLine, failingLines, proofLines, warningLines } from '../../cards/verdict.ts';
import { visible } from '../../cards/visible.ts';
import type { JobView } from '../../core/job.ts';
import { call } from './api.ts';
import { Output } from './card.tsx';
import { download } from './download.ts';

const NAMED = 200;

export function Checks({ job: { id, checks, work } }: { job: JobView }): VNode {
  const verdict = checks?.status === 'none' ? null : checks;
  const lines = [
    ...failingLines(checks, en),
    ...warningLines(work, en, NAMED),
    checksLine(checks, en),
    ...proofLines(checks, en, NAMED),
  ];
  return (
    <section class="panel">
      {lines.map((line) => (
        <p key={line}>{visible(line)}</p>
      ))}
      {verdict?.failures?.map(({ name, message }) => (
        <Output key={name} text={`${name}\n${message}`} />
      ))}
      <ul>
        {verdict?.results?.map(({ name, command, status }) => (
          <li key={name}>{visible(`${name}: ${status} (${command})`)}</li>
        ))}
      </ul>
      {verdict && <Output text={verdict.output} />}
      {verdict && (
        <button type="button" onClick={() => downloadLog(id)}>
          Download the whole log
        </button>
      )}
    </section>
  );
}

async function downloadLog(job: string): Promise<void> {
  const pages: string[] = [];
  for (let from: number | null = 0; from !== null; ) {
    const { text, next }: { text: string; next: number | null } = await call('checks.log', { job, from });
    pages.push(text);
    from = next;
  }
  download(`job-${job}-checks.log`, pages);
}
