import { existsSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DeputyError } from '../core/errors.ts';
import type { DeputyPaths } from '../core/paths.ts';

const MB = 1024 * 1024;
/** With less than this free, commands fail in ways that would be taken for the agent's or the project's fault. */
const LEAST_FREE = 32 * MB;
const RESERVE = 8 * MB;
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

  /** A full disk gives up the reserve. */
  isFull(): boolean {
    const full = this.#free() < LEAST_FREE;
    if (full) rmSync(this.#reserve, { force: true });
    return full;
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
    this.tendReserve();
    return true;
  }

  /** Gives the reserve up, or makes it again. The disk may fill while every job waits, so call it now and then. */
  tendReserve(): void {
    if (this.isFull() || existsSync(this.#reserve) || this.#free() < LEAST_FREE + RESERVE) return;
    writeFileSync(this.#reserve, Buffer.alloc(RESERVE));
  }

  #free(): number {
    const { bavail, bsize } = statfsSync(this.#home);
    return bavail * bsize;
  }
}
