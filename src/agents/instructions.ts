import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Agent, Turn, TurnEnd } from '../core/agent.ts';
import { isInside } from '../core/paths.ts';
import { head, oneLine } from '../core/text.ts';
import { isSecretFile } from '../policy/secrets.ts';
import { readPrompt } from '../process/prompt.ts';

const PROJECT_LENGTH = 64_000;

export type AnswerRequest = Parameters<Agent['answer']>[0];

/** For an agent that is not let read the project's configuration, and so misses its instruction files too. */
export function turnInstructions({ cwd, instructions }: Turn, files: string[]): string {
  const root = realpathSync(cwd);
  const found = new Map(
    files.filter((file) => existsSync(join(root, file))).map((file) => [realpathSync(join(root, file)), file]),
  );
  // No gate sees this read, so a link must not lead it out of the clone or to a secret.
  const project = [...found]
    .filter(([path]) => isInside(path, root) && !isSecretFile(path) && statSync(path).isFile())
    .map(([path, file]) =>
      readPrompt('agents/project', { file, text: head(readFileSync(path, 'utf8'), PROJECT_LENGTH) }),
    );
  return [instructions, readPrompt('agents/tools', { cwd }), ...project].filter(Boolean).join('\n\n');
}

/** The schema goes in words, because the services that enforce one accept only a subset of JSON Schema. */
export function answerInstructions({ instructions, schema }: AnswerRequest): string {
  return readPrompt('agents/answer', { instructions, schema: JSON.stringify(schema) });
}

/** Models wrap JSON in a fence or a sentence, however they are asked. */
export function answerIn(end: TurnEnd, { schema, signal }: AnswerRequest): unknown {
  signal.throwIfAborted();
  if (end.outcome !== 'finished')
    throw new Error(end.outcome === 'failed' ? end.message : 'It is at its rate or quota limit.');
  const { text } = end;
  const fits = z.fromJSONSchema(schema);
  const fenced = /```(?:json)?\s*\n(.*)\n\s*```/s.exec(text)?.[1];
  for (const candidate of [text, fenced, text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)]) {
    try {
      const value: unknown = JSON.parse(candidate ?? '');
      if (fits.safeParse(value).success) return value;
    } catch {
      // The next may be JSON.
    }
  }
  throw new Error(`The answer is not the JSON that was asked for: ${oneLine(text, 200)}`);
}
