import { z } from 'zod';
import { DeputyError } from '../core/errors.ts';
import type { OutwardAct } from '../core/outward.ts';
import { readPrompt } from '../process/prompt.ts';
import { changeIn } from './github/change.ts';
import type { CommandAnswer } from './inside.ts';
import type { Remote } from './remote.ts';

const objectId = z.string().regex(/^[\da-f]{40,64}$/);
const BRANCH = /^refs\/heads\/([^-\s~^:?*[\\][^\s~^:?*[\\]{0,200})$/;

const pushSchema = z.object({ source: z.string(), commit: z.string(), ref: z.string(), replaces: objectId.optional() });
const commandSchema = z.object({
  args: z.array(z.string()),
  given: z
    .object({ files: z.record(z.string(), z.string()), branch: z.string(), commit: z.string(), message: z.string() })
    .optional(),
});

/** Turns what a sandbox's git and gh meant to change into acts that Deputy can do later, exactly. */
export class Notebook {
  readonly #remote: Remote;
  readonly #note: (act: OutwardAct) => Promise<void>;
  /** The remote's branch for each of the clone's that was pushed. */
  readonly #pushed = new Map<string, string>();

  constructor(remote: Remote, note: (act: OutwardAct) => Promise<void>) {
    this.#remote = remote;
    this.#note = note;
  }

  async push(asked: unknown): Promise<{ say: string }> {
    const { source, commit, ref, replaces } = pushSchema.parse(asked);
    const branch = BRANCH.exec(ref)?.[1];
    if (!branch || !objectId.safeParse(commit).success) {
      throw new DeputyError('refused', 'Deputy pushes only commits to a branch: no tag, and no deletion.');
    }
    if (replaces && (await this.#remote.refs()).includes(`@${ref} HEAD`)) {
      throw new DeputyError('refused', 'Deputy never overwrites the default branch.');
    }
    await this.#note({ kind: 'push', commit, branch, replaces });
    this.#pushed.set(source.replace('refs/heads/', ''), branch);
    return { say: readPrompt('forge/noted') };
  }

  async command(asked: unknown): Promise<CommandAnswer> {
    const { args, given } = commandSchema.parse(asked);
    const change = this.#remote.repository && changeIn(args, this.#remote.repository);
    if (!change) return { run: true };
    if (!given) return { needs: change.files };
    const branch = this.#pushed.get(given.branch) ?? given.branch;
    const { act, proposes } = change.spelledOut({ ...given, branch });
    // gh would offer to push the branch that it proposes, and there is nobody to take the offer.
    if (proposes === branch && !this.#pushed.has(given.branch)) {
      await this.push({ source: given.branch, commit: given.commit, ref: `refs/heads/${branch}` });
    }
    await this.#note(act);
    return { say: readPrompt('forge/noted') };
  }
}
