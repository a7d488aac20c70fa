import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import type { Tree } from '../tree.ts';
import type { Detected, Site } from './check.ts';

/** A named recipe of make, just or mise. */
interface Task {
  script: string;
  needs: string[];
}

interface TaskFile {
  name: string;
  tasks: Map<string, Task>;
}

interface TaskRunner {
  files: string[];
  start: string;
  tasksIn(text: string): Map<string, Task>;
}

const TASK_RUNNERS = new Map<string, TaskRunner>([
  ['make', { files: ['GNUmakefile', 'makefile', 'Makefile'], start: 'make', tasksIn: targets }],
  ['just', { files: ['justfile', 'Justfile', '.justfile'], start: 'just', tasksIn: recipes }],
  ['mise', { files: ['mise.toml', '.mise.toml', '.config/mise.toml'], start: 'mise run', tasksIn: miseTasks }],
]);

const oneOrMore = z.union([z.string().transform((one) => [one]), z.array(z.string())]).catch([]);
const MiseTask = z.union([z.object({ run: oneOrMore, depends: oneOrMore }), oneOrMore.transform((run) => ({ run }))]);

/** The tasks that `program` finds in a folder, in the order of their file. */
export async function tasksOf(program: string, tree: Tree, folder: string): Promise<TaskFile> {
  const runner = TASK_RUNNERS.get(program);
  const name = runner?.files.find((one) => tree.has(folder, one)) ?? '';
  return { name, tasks: runner && name ? runner.tasksIn(await tree.read(folder, name)) : new Map() };
}

export async function taskChecks({ tree, folder }: Site): Promise<Detected> {
  const checks: Detected['checks'] = [];
  for (const [program, { start }] of TASK_RUNNERS) {
    const { name: from, tasks } = await tasksOf(program, tree, folder);
    const test = ['test', 'check'].find((name) => tasks.has(name));
    for (const name of ['lint', 'typecheck'].filter((name) => tasks.has(name))) {
      checks.push({ name, command: `${start} ${name}`, from });
    }
    if (test) checks.push({ name: test, command: `${start} ${test}`, from, kind: 'test' });
  }
  return { checks };
}

function targets(text: string): Map<string, Task> {
  const variables = new Map([...text.matchAll(/^(\w+) *[:?]?= *(.*)$/gm)].map(([, name, value]) => [name, value]));
  variables.set('MAKE', 'make');
  const filled = text
    .replaceAll('\\\n', ' ')
    .replace(/\$[({](\w+)[)}]/g, (use, name: string) => variables.get(name) ?? use);
  return rulesIn(filled, /^([\w./-][\w./ -]*)::?(?!:?=)([^;\n]*);?(.*(?:\n(?:\t.*|#.*|(?=\n)))*)/gm, (head) =>
    head.split(' '),
  );
}

function recipes(text: string): Map<string, Task> {
  return rulesIn(text, /^@?([\w-][^:\n]*):(?!=)(.*)((?:\n(?:[ \t].*|(?=\n)))*)/gm, (head) => head.split(' ', 1));
}

function rulesIn(text: string, rule: RegExp, namesIn: (head: string) => string[]): Map<string, Task> {
  const tasks = new Map<string, Task>();
  for (const [, head = '', needs = '', body = ''] of text.matchAll(rule)) {
    const script = body.replace(/^\s*[@+-]*/gm, '').trim();
    for (const name of namesIn(head).filter((one) => /^[^.]/.test(one))) {
      const earlier = tasks.get(name);
      const own = needs.replace(/#.*/, '').match(/[\w./-]+/g) ?? [];
      tasks.set(name, { script: script || (earlier?.script ?? ''), needs: [...(earlier?.needs ?? []), ...own] });
    }
  }
  return tasks;
}

function miseTasks(text: string): Map<string, Task> {
  try {
    const tasks = Object.entries(z.record(z.string(), MiseTask).parse(parseToml(text).tasks));
    return new Map(
      tasks.map(([name, task]) => [
        name,
        { script: task.run.join('\n'), needs: 'depends' in task ? task.depends : [] },
      ]),
    );
  } catch {
    return new Map();
  }
}
