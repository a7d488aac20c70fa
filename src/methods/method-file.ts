import { isMap, isScalar, LineCounter, parseDocument } from 'yaml';
import { z } from 'zod';
import { messageOf } from '../core/errors.ts';
import { explainIssues } from '../core/schema-issues.ts';
import { WORKFLOWS, type WorkflowName } from './workflows/table.ts';

export const frontMatterSchema = z.strictObject({
  name: z.string().optional().describe("If given, it must be the file's name."),
  description: z.string().trim().min(1).describe('When to use the method, in one line.'),
  workflow: z
    .enum(Object.keys(WORKFLOWS) as WorkflowName[])
    .default('build')
    .describe('The steps that the method takes.'),
});

export interface MethodText {
  description: string;
  workflow: WorkflowName;
  instructions: string;
}

export interface Fault {
  line: number;
  message: string;
}

const FENCE = /^---$/;

/** Reads a method's Markdown: front matter between two `---` lines, then the instructions. */
export function parseMethod(name: string, source: string): MethodText | Fault {
  // Text pasted from a page or a chat brings no-break spaces, which YAML takes for letters.
  const lines = source.split(/\r\n?|\n/).map((line) => line.replaceAll('\u00A0', ' ').trimEnd());
  const binary = lines.findIndex((line) => /[\0\uFFFD]/.test(line));
  if (binary >= 0) return { line: binary + 1, message: 'This is not UTF-8 text. Save the file as UTF-8.' };
  const open = lines.findIndex((line) => line.trim() !== '');
  if (!FENCE.test(lines[open] ?? '')) {
    const message = 'Begin the file with three lines: "---", "description: When to use it" and "---".';
    return { line: Math.max(open, 0) + 1, message };
  }
  const close = lines.findIndex((line, index) => index > open && FENCE.test(line));
  if (close < 0) return { line: open + 1, message: 'The front matter never ends. Close it with a "---" line.' };

  const lineCounter = new LineCounter();
  const document = parseDocument(lines.slice(open + 1, close).join('\n'), { lineCounter, prettyErrors: false });
  const lineAt = (offset: number): number => open + 1 + lineCounter.linePos(offset).line;
  const lineOf = (key: PropertyKey | undefined): number => {
    const keys = isMap(document.contents) ? document.contents.items.map((pair) => pair.key) : [];
    const found = keys.find((node) => isScalar(node) && node.value === key);
    return found?.range ? lineAt(found.range[0]) : open + 1;
  };

  const [error] = document.errors;
  if (error) {
    const hint = error.code === 'DUPLICATE_KEY' ? '' : ' Write "key: value", and quote a value that holds ": ".';
    return { line: lineAt(error.pos[0]), message: `${error.message}.${hint}` };
  }
  let values: unknown;
  try {
    values = document.toJS() ?? {};
  } catch (unresolved) {
    return { line: open + 2, message: `${messageOf(unresolved)}. Quote a value that begins with "*".` };
  }
  const { data, error: invalid } = frontMatterSchema.safeParse(values, { reportInput: true });
  if (invalid) {
    const keys = invalid.issues.flatMap((issue) => (issue.code === 'unrecognized_keys' ? issue.keys : issue.path));
    return { line: Math.max(...[...keys, undefined].map(lineOf)), message: explainIssues(invalid, frontMatterSchema) };
  }
  if (data.name !== undefined && methodName(data.name) !== name) {
    return { line: lineOf('name'), message: `A method is named by its file, here "${name}". Remove this line.` };
  }
  const instructions = lines.slice(close + 1).join('\n');
  return { description: data.description, workflow: data.workflow, instructions: instructions.trim() };
}

/** "My Method" and "my-method" are one name. */
export function methodName(typed: string): string {
  return typed.normalize().trim().toLowerCase().replace(/\s+/g, '-');
}
