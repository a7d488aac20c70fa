import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Judgement } from '../core/events.ts';
import type { DeputyPaths } from '../core/paths.ts';
import { replaceFile } from '../process/replace-file.ts';

export interface SpooledJudgement {
  stream: string;
  at: string;
  /** Whom the assistant acted for, as "telegram:111". */
  requester: string;
  /** This and the judgement are already redacted. */
  request: string;
  judgement: Judgement;
}

/** Decisions that the plugin took by itself, on their way to the log. One file each, so writers need no lock. */
export class Spool {
  readonly #folder: string;

  constructor(paths: DeputyPaths) {
    this.#folder = join(paths.state, 'spool');
  }

  async add(record: SpooledJudgement): Promise<void> {
    const file = join(this.#folder, `${Date.parse(record.at)}-${randomUUID()}.json`);
    // The assistant's tool call is waiting.
    await replaceFile(file, JSON.stringify(record), { flush: false });
  }

  /** Oldest first. */
  async names(): Promise<string[]> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    return (await readdir(this.#folder)).filter((name) => name.endsWith('.json')).sort();
  }

  /** Null for a file that a power cut left damaged. It is set aside, so that it holds up no other. */
  async read(name: string): Promise<SpooledJudgement | null> {
    const file = join(this.#folder, name);
    const text = await readFile(file, 'utf8');
    try {
      return JSON.parse(text) as SpooledJudgement;
    } catch {
      await rename(file, `${file}.damaged`);
      return null;
    }
  }

  async remove(names: string[]): Promise<void> {
    await Promise.all(names.map((name) => rm(join(this.#folder, name), { force: true })));
  }
}
