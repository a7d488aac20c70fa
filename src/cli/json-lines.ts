import type { z } from 'zod';
import { DeputyError, messageOf } from '../core/errors.ts';
import { explainIssues } from '../core/schema-issues.ts';
import { readText } from '../store/config-file.ts';

const STANDARD_INPUT = 0;

/** Every line of the file, or of standard input for "-". One bad line refuses the lot, so that answers never shift. */
export function readJsonLines<Row>(file: string, schema: z.ZodType<Row>): Row[] {
  return readText(file === '-' ? STANDARD_INPUT : file)
    .split(/\r\n|\r|\n/)
    .flatMap((line, index) => {
      if (line.trim() === '') return [];
      const refuse = (why: string): DeputyError => new DeputyError('input', `${file}, line ${index + 1}: ${why}`);
      let value: unknown;
      try {
        value = JSON.parse(line);
      } catch (error) {
        throw refuse(`${messageOf(error)}. Each line must be one JSON object.`);
      }
      const row = schema.safeParse(value, { reportInput: true });
      if (!row.success) throw refuse(explainIssues(row.error, schema));
      return [row.data];
    });
}

export function printJsonLines(rows: unknown[]): void {
  process.stdout.write(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
}

/** For commands that take one text or a file of them. */
export function assertOneSource(given: string[], file: string | undefined, what: string): void {
  if (given.length > 0 === (file !== undefined)) throw new DeputyError('input', `Give either ${what} or --jsonl FILE.`);
}
