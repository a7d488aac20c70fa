import { resolve } from 'node:path';
import type { Action, Verdict } from '../core/action.ts';
import { isInside } from '../core/paths.ts';
import type { Place } from '../policy/place.ts';

/** Why a step that only reads, or writes only in `folders`, may not do this. It holds in every mode of the gate. */
export function confinementDenial(
  folders: string[],
  action: Action,
  verdict: Verdict,
  place: Place,
): string | undefined {
  const isAllowed = (path: string): boolean =>
    !path.startsWith('~') &&
    folders.some((folder) =>
      isInside(place.realpath(resolve(place.workspace, path)), resolve(place.workspace, folder)),
    );
  const keepsToIt =
    action.kind === 'write'
      ? [...action.paths, ...(action.removes ?? [])].every(isAllowed)
      : (action.kind !== 'shell' && action.kind !== 'tool') || verdict.tier <= 'L1';
  if (keepsToIt) return undefined;
  const writing = folders.length > 0 ? `, and write with your file tools under ${folders.join(', ')}` : '';
  return `In this step you may only read and search${writing}.`;
}
