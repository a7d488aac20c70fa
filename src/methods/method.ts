import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { DeputyError } from '../core/errors.ts';
import { PROMPTS_FOLDER } from '../process/prompt.ts';
import { buildChecked } from './build.ts';
import type { JobContext } from './context.ts';

const WORKFLOWS = {
  build: (job, instructions) => buildChecked(job, 'build', { prompt: job.request, instructions }),
} satisfies Record<string, (job: JobContext, instructions: string) => Promise<void>>;

const frontMatterSchema = z.strictObject({
  description: z.string().min(1),
  workflow: z.enum(Object.keys(WORKFLOWS) as (keyof typeof WORKFLOWS)[]),
});

/** A way of working: a Markdown file whose text instructs the agent, and whose front matter names a workflow. */
export interface Method {
  name: string;
  description: string;
  instructions: string;
  run(job: JobContext): Promise<void>;
}

export function loadMethods(): Method[] {
  const folder = join(PROMPTS_FOLDER, 'methods');
  return readdirSync(folder).map((file) => {
    const [, frontMatter = '', body = ''] =
      /^---\n(.*?)\n---(.*)$/s.exec(readFileSync(join(folder, file), 'utf8')) ?? [];
    const { description, workflow } = frontMatterSchema.parse(parse(frontMatter));
    const instructions = body.trim();
    return {
      name: basename(file, '.md'),
      description,
      instructions,
      run: (job) => WORKFLOWS[workflow](job, instructions),
    };
  });
}

export function findMethod(methods: Method[], name: string): Method {
  const method = methods.find((candidate) => candidate.name === name.trim().toLowerCase());
  if (method) return method;
  const names = methods.map((known) => known.name).join(', ');
  throw new DeputyError('input', `There is no method ${JSON.stringify(name)}. Use one of: ${names}.`);
}
