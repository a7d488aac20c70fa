import { loadavg } from 'node:os';

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Takes the measures in turn, so that a busy moment hits all alike. The first round only warms up. Returns the medians. */
export async function inTurn(rounds: number, ...measures: (() => Promise<number>)[]): Promise<number[]> {
  const taken = measures.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [at, measure] of measures.entries()) taken[at].push(await measure());
  }
  return taken.map((values) => median(values.slice(1)));
}

/** Prints a figure beside its bar. One that misses it sets the exit code. */
export function report(what: string, figure: number, bar: { most?: number; least?: number }, detail: string): void {
  const met = figure <= (bar.most ?? Infinity) && figure >= (bar.least ?? -Infinity);
  const wanted = bar.most === undefined ? `at least ${bar.least}` : `at most ${bar.most}`;
  const load = `load ${loadavg()[0].toFixed(1)}`;
  verdict(met, `${what}: ${+figure.toFixed(2)} (${wanted}). ${detail}; ${load}`);
}

export function verdict(met: boolean, text: string): void {
  console.log(`${met ? 'ok  ' : 'MISS'} ${text}`);
  if (!met) process.exitCode = 1;
}

export const ms = (value: number): string => `${value.toFixed(value < 10 ? 2 : 0)} ms`;

/** Runs the parts that the command line names, or all of them. */
export async function runParts(parts: Record<string, () => Promise<void>>): Promise<void> {
  const named = process.argv.slice(2).filter((name) => name in parts);
  for (const name of named.length > 0 ? named : Object.keys(parts)) await parts[name]();
}
