import { hash } from 'node:crypto';
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile } from '../process/replace-file.ts';
import { installedVersion } from '../process/version.ts';
import type { Finding } from './outcome.ts';
import type { Plan } from './plan/check.ts';
import type { Test } from './reports/tests.ts';

/** By the check's name. */
export type Findings = Map<string, Finding>;

type Stored = [name: string, Omit<Finding, 'tests'> & { tests?: [id: string, Test['status']][] }][];

const KEPT = 100;

/**
 * What a project's checks found, by tree and plan. A result that is merged has the tree of the next job's base, so
 * that is at hand too. It is only a cache, and holds no output.
 */
export class Baselines {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  async get(tree: string, plan: Plan): Promise<Findings | undefined> {
    try {
      const stored: Stored = JSON.parse(await readFile(this.#file(tree, plan), 'utf8'));
      return new Map(
        stored.map(([name, one]) => [name, { ...one, tests: one.tests && new Map(one.tests.map(entryOf)) }]),
      );
    } catch {
      return undefined;
    }
  }

  async set(tree: string, plan: Plan, findings: Findings): Promise<void> {
    // Time may have run out for a busy machine.
    if (findings.values().some(({ faults }) => faults.some(({ timedOut }) => timedOut))) return;
    const stored: Stored = [...findings].map(([name, { tests, faults, flaky }]) => [
      name,
      {
        flaky,
        faults: faults.map(({ name, kind, timedOut, missing, prints }) => ({ name, kind, timedOut, missing, prints })),
        tests: tests && [...tests].map(([id, { status }]) => [id, status]),
      },
    ]);
    await replaceFile(this.#file(tree, plan), JSON.stringify(stored), { flush: false });
    await this.#prune();
  }

  #file(tree: string, { installs, checks }: Plan): string {
    return join(this.#folder, `${hash('sha256', JSON.stringify([installedVersion(), tree, installs, checks]))}.json`);
  }

  async #prune(): Promise<void> {
    const files = (await readdir(this.#folder)).map((name) => join(this.#folder, name));
    if (files.length <= KEPT) return;
    const dated = await Promise.all(
      files.map(async (file) => ({ file, time: (await stat(file).catch(() => undefined))?.mtimeMs ?? 0 })),
    );
    for (const { file } of dated.toSorted((a, b) => b.time - a.time).slice(KEPT)) await rm(file, { force: true });
  }
}

function entryOf([id, status]: [string, Test['status']]): [string, Test] {
  const [file = '', name = ''] = id.split('\n');
  return [id, { file, name, status }];
}
