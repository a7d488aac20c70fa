import { mkdir, readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import type { Turn } from '../../core/agent.ts';
import { head } from '../../core/text.ts';
import { pass, tool } from './tool.ts';

const MAX_FILE_BYTES = 10 * 2 ** 20;
const SHOWN_TEXT = 100_000;

const path = z.string().min(1).describe('Absolute, or relative to the project.');

export const FILE_TOOLS = [
  tool({
    name: 'read_file',
    description: 'Read a text file.',
    input: z.object({
      path,
      first_line: z.int().min(1).optional(),
      lines: z.int().min(1).optional().describe('How many. By default, 2000.'),
    }),
    async run(input, turn) {
      const { first_line = 1, lines = 2000 } = input;
      const all = (await textOf(await permitted(turn, 'read', 'read_file', input))).split('\n');
      const text = all.slice(first_line - 1, first_line - 1 + lines).join('\n');
      const isWhole = first_line === 1 && all.length <= lines && text.length <= SHOWN_TEXT;
      return isWhole ? text : `${head(text, SHOWN_TEXT)}\n[Part of ${all.length} lines, from line ${first_line}]`;
    },
  }),

  tool({
    name: 'write_file',
    description: 'Create a file and its folders, or replace all of its content.',
    input: z.object({ path, content: z.string() }),
    async run(input, turn) {
      const file = await permitted(turn, 'write', 'write_file', input);
      if ((await stat(file).catch(() => undefined))?.isFile() === false) throw new Error(`${file} is no plain file.`);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, input.content);
      return `Wrote ${file}.`;
    },
  }),

  tool({
    name: 'edit_file',
    description: 'Replace exact text in a file. It must occur once, unless `all` is set.',
    input: z.object({ path, old_text: z.string().min(1), new_text: z.string(), all: z.boolean().optional() }),
    async run(input, turn) {
      const file = await permitted(turn, 'write', 'edit_file', input);
      const parts = (await textOf(file)).split(input.old_text);
      if (parts.length === 1) throw new Error(`old_text is not in ${file}. Read the file again.`);
      if (parts.length > 2 && !input.all)
        throw new Error(`old_text occurs ${parts.length - 1} times. Give more of it.`);
      await writeFile(file, parts.join(input.new_text));
      return `Edited ${file}.`;
    },
  }),
];

/** The very path that the gate has passed. */
async function permitted(turn: Turn, kind: 'read' | 'write', name: string, input: { path: string }): Promise<string> {
  const named = input.path.replace(/^~(?=\/)/, () => turn.env.HOME ?? '~');
  const file = turn.sandbox.onDisk(resolve(turn.cwd, named));
  // These tools run in the runner, so "/proc/self" would be its own, with an environment that is not scrubbed.
  if ((await realpath(file).catch(() => file)).startsWith('/proc/')) throw new Error('Use run_command for /proc.');
  await pass(turn, { kind, tool: name, input, paths: [file] });
  return file;
}

/** A pipe or a device would hang the runner, and writing back what is not UTF-8 would damage it. */
async function textOf(file: string): Promise<string> {
  const stats = await stat(file);
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) {
    throw new Error(`${file} is no plain file of under 10 MB. Use run_command.`);
  }
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(await readFile(file));
}
