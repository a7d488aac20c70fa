import { createHash } from 'node:crypto';
import { createReadStream, existsSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Citation } from '../core/audit.ts';
import { DeputyError } from '../core/errors.ts';
import { isInside } from '../core/paths.ts';
import { eventsIn } from '../evidence/bundle.ts';
import type { Bundle } from '../evidence/format.ts';
import type { Comparison } from './branch.ts';

export async function fileDigest(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return `sha256:${hash.digest('hex')}`;
}

export function citationsIn(bundle: Bundle): Citation[] {
  return eventsIn(bundle).flatMap((event) => {
    if (event.type === 'audit.claim') return event.claim.citations;
    return event.type === 'audit.read' ? event.reading.citations : [];
  });
}

export function isAudit({ items }: Bundle): boolean {
  return items[0]?.content_type === 'deputy/audit.started';
}

export async function compareCitations(bundle: Bundle, folder: string): Promise<Comparison> {
  const citations = citationsIn(bundle);
  const [stale] = await staleCitations(citations, folder);
  if (stale) return { problem: stale.problem };
  if (citations.length === 0) return { confirmed: 'It cites no file, so nothing was compared.' };
  return { confirmed: `Every cited file is as it was. Citations: ${citations.length}.` };
}

/** The citations whose files in `folder` are no longer the ones that were cited. */
export async function staleCitations(
  citations: Citation[],
  folder: string,
): Promise<{ missing: boolean; problem: string }[]> {
  if (!existsSync(folder)) throw new DeputyError('input', `There is no folder ${folder}.`);
  const root = realpathSync(folder);
  const stale = [];
  for (const { file, line, digest } of new Map(citations.map((one) => [`${one.digest}${one.file}`, one])).values()) {
    // The names come from the bundle, so they must not lead out of the folder.
    const path = existsSync(resolve(root, file)) && realpathSync(resolve(root, file));
    if (!path || !isInside(path, root) || !statSync(path).isFile()) {
      stale.push({ missing: true, problem: `${file}:${line} is cited, and there is no such file in ${folder}.` });
    } else if ((await fileDigest(path)) !== digest) {
      stale.push({ missing: false, problem: `${file} has changed since line ${line} was cited.` });
    }
  }
  return stale;
}
