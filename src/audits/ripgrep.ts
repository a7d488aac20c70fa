import { spawn } from 'node:child_process';
import { DeputyError } from '../core/errors.ts';
import { head } from '../core/text.ts';

/** A project's `.gitignore` counts. Nothing else may hide a file, or the result would depend on who searches. */
const ALWAYS = [
  '--no-config',
  '--hidden',
  '--no-require-git',
  '--no-ignore-dot',
  '--no-ignore-global',
  '--no-ignore-exclude',
  '--no-ignore-messages',
  '--null',
];
const TIME_LIMIT_MS = 10 * 60_000;

export interface RipgrepRun {
  cwd: string;
  signal: AbortSignal;
  /** What ends a record of the output. */
  separator?: '\n' | '\0';
}

/** Hands over ripgrep's output record by record, and keeps none. A file that it could not read is an error. */
export function ripgrep(args: string[], run: RipgrepRun, take: (record: string) => void): Promise<void> {
  const { cwd, signal, separator = '\n' } = run;
  const options = { cwd, signal, timeout: TIME_LIMIT_MS };
  const child = spawn('rg', [...ALWAYS, ...args], { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let rest = '';
  let complaint = '';
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    const records = (rest + chunk).split(separator);
    rest = records.pop() ?? '';
    for (const record of records) take(record);
  });
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    complaint = head(complaint + chunk, 1000);
  });
  return new Promise((resolve, reject) => {
    child.on('error', (error: NodeJS.ErrnoException) => {
      const fix = 'Install it: `apt install ripgrep` or `brew install ripgrep`.';
      reject(error.code === 'ENOENT' ? new DeputyError('unavailable', `Audits need ripgrep (rg). ${fix}`) : error);
    });
    child.on('close', (code) => {
      // An empty scope is for the caller to explain.
      if (code === 0 || code === 1 || complaint.includes('No files were searched')) return resolve();
      reject(new DeputyError('input', `The search failed: ${complaint.trim() || 'it was cut off.'}`));
    });
  });
}
