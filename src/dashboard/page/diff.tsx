import { parsePatch, type StructuredPatch } from 'diff';
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { visible } from '../../cards/visible.ts';
import { useCall } from './api.ts';
import { Problem } from './card.tsx';

/** Lines are drawn this many at a time for each file, and files start closed once this many are open. */
const LINES = 1500;

export function Diff({ job }: { job: string }): VNode {
  const { data, problem } = useCall('diff', { job });
  const files = useMemo(() => parsePatch(data?.patch ?? '').filter((file) => file.newFileName), [data?.patch]);
  if (!data) return <Problem text={problem} />;
  if (files.length === 0) return <p class="empty">No changes are on the job's branch yet.</p>;
  let drawn = 0;
  return (
    <>
      {files.map((file, index) => {
        const open = drawn < LINES;
        drawn += file.hunks.reduce((count, hunk) => count + hunk.lines.length, 1);
        return <File key={index} file={file} startsOpen={open} />;
      })}
    </>
  );
}

function File({ file, startsOpen }: { file: StructuredPatch; startsOpen: boolean }): VNode {
  const [limit, setLimit] = useState(startsOpen ? LINES : 0);
  const name = (file.newFileName === '/dev/null' ? file.oldFileName : file.newFileName)?.replace(/^[ab]\//, '') ?? '';
  const lines = file.hunks.flatMap((hunk) => [`@ line ${hunk.newStart}`, ...hunk.lines]);
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };
  return (
    <details
      class="file"
      open={limit > 0}
      onToggle={({ currentTarget }) => setLimit(currentTarget.open ? limit || LINES : 0)}
    >
      <summary>
        <code>{visible(name)}</code> <ins>+{count('+')}</ins> <del>−{count('-')}</del>
      </summary>
      {lines.length === 0 && <p class="empty">No lines to show: it is binary, empty or only renamed.</p>}
      {lines.slice(0, limit).map((line, index) => (
        <div key={index} class={`line ${kinds[line.charAt(0)] ?? ''}`}>
          {visible(line.replace(/\r$/, ''))}
        </div>
      ))}
      {limit > 0 && lines.length > limit && (
        <button type="button" onClick={() => setLimit(limit + LINES)}>
          {`Show more of ${lines.length - limit} lines`}
        </button>
      )}
    </details>
  );
}
