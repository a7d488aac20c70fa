import { createReadStream } from 'node:fs';
import type { z } from 'zod';
import { DeputyError, messageOf } from '../core/errors.ts';
import { explainIssues } from '../core/schema-issues.ts';

/** Far past any real file: these end input that never would. A transcript's line may hold pictures. */
const MAX_LINE_MB = 64;
const MAX_LINES = 2_000_000;

/** Calls `take` with each line that is not blank, from the file or, for "-", standard input. It holds one line at a time. */
export async function eachLine(file: string, take: (line: string, number: number) => void): Promise<void> {
  let [rest, number] = ['', 0];
  for await (const text of textOf(file)) {
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines.flatMap((whole) => whole.replace(/\r$/, '').split('\r'))) {
      number += 1;
      if (line.trim() !== '') take(line, number);
    }
    if (rest.length > MAX_LINE_MB * 1024 * 1024) {
      const fix = 'Each line must be one JSON object.';
      throw new DeputyError('input', `${file}, line ${number + 1} is over the limit of ${MAX_LINE_MB} MB. ${fix}`);
    }
    if (number > MAX_LINES)
      throw new DeputyError('input', `${file} is over the limit of ${MAX_LINES} lines. Split it.`);
  }
}

async function* textOf(file: string): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    for await (const bytes of file === '-' ? process.stdin : createReadStream(file)) {
      yield decoder.decode(bytes, { stream: true });
    }
    yield `${decoder.decode()}\n`;
  } catch (error) {
    throw new DeputyError('input', `Cannot read ${file}: ${messageOf(error)}. It must be a readable UTF-8 file.`);
  }
}

/** What `answer` makes of each line. One bad line refuses the lot, so that answers never shift. */
export async function mapJsonLines<Row, Answer>(
  file: string,
  schema: z.ZodType<Row>,
  answer: (row: Row) => Answer,
): Promise<Answer[]> {
  const answers: Answer[] = [];
  await eachLine(file, (line, number) => {
    const refuse = (why: string): DeputyError => new DeputyError('input', `${file}, line ${number}: ${why}`);
    let value: unknown;
    try {
      value = JSON.parse(line);
    } catch (error) {
      throw refuse(`${messageOf(error)}. Each line must be one JSON object.`);
    }
    const row = schema.safeParse(value, { reportInput: true });
    if (!row.success) throw refuse(explainIssues(row.error, schema));
    answers.push(answer(row.data));
  });
  return answers;
}

export function printJsonLines(rows: unknown[]): void {
  process.stdout.write(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
}

/** For commands that take one text or a file of them. */
export function assertOneSource(given: string[], file: string | undefined, what: string): void {
  if (given.length > 0 === (file !== undefined)) throw new DeputyError('input', `Give either ${what} or --jsonl FILE.`);
}
