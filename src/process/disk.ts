import { existsSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DeputyError } from '../core/errors.ts';
import type { DeputyPaths } from '../core/paths.ts';

const MB = 1024 * 1024;
/** With less than this free, commands fail in ways that would be taken for the agent's or the project's fault. */
const LEAST_FREE = 32 * MB;
const RESERVE = 8 * MB;
/** The reserve goes only below this. Given up sooner, it would go to whatever is filling the disk. */
const LAST_FREE = MB;
const LOOK_MS = 500;

/** Watches the disk under Deputy's folder. It keeps a little space in reserve, to record and report that it is full. */
export class Disk {
  readonly #home: string;
  readonly #reserve: string;

  constructor(paths: DeputyPaths) {
    this.#home = paths.home;
    this.#reserve = join(paths.state, 'reserve');
    this.tendReserve();
  }

  /** Gives the reserve up, or makes it again, and returns the free bytes. Call it now and then, even while all jobs wait. */
  tendReserve(): number {
    const { bavail, bsize } = statfsSync(this.#home);
    const free = bavail * bsize;
    if (free < LAST_FREE) rmSync(this.#reserve, { force: true });
    else if (free > LEAST_FREE + RESERVE && !existsSync(this.#reserve)) this.#refill();
    return free;
  }

  isFull(): boolean {
    return this.tendReserve() < LEAST_FREE;
  }

  assertRoom(): void {
    if (this.isFull()) throw this.fullError();
  }

  fullError(): DeputyError {
    return new DeputyError('unavailable', `The disk that holds ${this.#home} is full. Free some space.`);
  }

  /** False if it is still full after that long. */
  async waitForRoom(ms: number, signal: AbortSignal): Promise<boolean> {
    for (const deadline = Date.now() + ms; this.isFull(); await sleep(LOOK_MS, undefined, { signal })) {
      if (Date.now() > deadline) return false;
    }
    return true;
  }

  #refill(): void {
    try {
      writeFileSync(this.#reserve, Buffer.alloc(RESERVE));
    } catch {
      // The disk filled meanwhile, or the folder is gone. A later look tries again.
      rmSync(this.#reserve, { force: true });
    }
  }
}
