import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { format } from 'node:util';
import { getRotatingFileSink } from '@logtape/file';
import { oneAtATime } from '../core/one-at-a-time.ts';
import type { Redactor } from '../evidence/redact.ts';

const FILE_BYTES = 5 * 1024 * 1024;
const OLDER_FILES = 3;

type Level = 'info' | 'warning' | 'error';

/** Resolves once the line is written. It never rejects: a log that cannot be written must not end a job. */
export type Log = (level: Level, message: string, fields?: Record<string, unknown>) => Promise<void>;

/** The operator's log, as redacted JSON lines. What happened in a job is in the event log, and not here. */
export function openLog(file: string, redact: Redactor): Log {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const sink = getRotatingFileSink(file, {
    maxSize: FILE_BYTES,
    maxFiles: OLDER_FILES,
    bufferSize: 0,
    formatter: ({ timestamp, level, rawMessage, properties }) =>
      `${JSON.stringify({ at: new Date(timestamp).toISOString(), level, message: rawMessage, ...properties })}\n`,
  });
  const inTurn = oneAtATime();
  return (level, message, fields = {}) => {
    const timestamp = Date.now();
    return inTurn(async () => {
      const redacted = await redact({ rawMessage: message, properties: fields });
      sink({ category: [], message: [], level, timestamp, ...redacted });
    }).catch(() => {});
  };
}

/** The engine, and whatever has nobody to report to, writes to the console. */
export function logConsole(log: Log): void {
  console.error = (...parts: unknown[]) => void log('error', format(...parts));
  console.warn = (...parts: unknown[]) => void log('warning', format(...parts));
}
