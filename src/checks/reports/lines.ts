import { z } from 'zod';
import { MESSAGE_LENGTH, type OnTest, type Reported } from './tests.ts';

type Lines = AsyncIterable<string>;

const LONGEST_LINE = 20_000;

/** Cuts text into lines as it comes. A line without end is cut short, and does not pile up. */
export function lineCutter(): (chunk: string) => string[] {
  let rest = '';
  return (chunk) => {
    const lines = (rest + chunk).split(/\r?\n/).map((line) => line.slice(0, LONGEST_LINE));
    rest = lines.pop() ?? '';
    return lines;
  };
}

export async function* linesOf(chunks: AsyncIterable<string>): Lines {
  const cut = lineCutter();
  for await (const chunk of chunks) yield* cut(chunk);
  yield* cut('\n').filter(Boolean);
}

const Recorded = z.object({
  file: z.string().catch(''),
  path: z.array(z.coerce.string()),
  status: z.enum(['passed', 'failed', 'skipped']),
  message: z.string().optional(),
});

/** What our own reporters write: a line of JSON for each test. */
export async function readRecorded(lines: Lines, onTest: OnTest): Promise<void> {
  for await (const line of lines) onTest(Recorded.parse(JSON.parse(line)));
}

const GO_STATUS: Record<string, Reported['status']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };

/** `go test -json`. */
export async function readGo(lines: Lines, onTest: OnTest): Promise<void> {
  const said = new Map<string, string>();
  const explained = new Set<string>();
  let buildErrors = '';
  for await (const line of lines) {
    const event: Record<string, string | undefined> = /^\{.*\}$/.test(line)
      ? JSON.parse(line)
      : { Output: `${line}\n` };
    const { Action = '', Package: file, Test: name, Output = '' } = event;
    const key = `${file} ${name}`;
    const text = (file ? (said.get(key) ?? '') : buildErrors) + (/^\s*(?:===|---) /.test(Output) ? '' : Output);
    const status = GO_STATUS[Action];
    if (!file) buildErrors = text.slice(0, MESSAGE_LENGTH);
    else if (!status) said.set(key, text.slice(0, MESSAGE_LENGTH));
    else {
      said.delete(key);
      if (name) onTest({ file, path: name.split('/'), status, message: text });
      // A package that does not build, or whose tests crash, fails with no test to name.
      else if (status === 'failed' && !explained.has(file))
        onTest({ file, path: [file], status, message: buildErrors + text });
      if (status === 'failed') explained.add(file);
    }
  }
}

const CARGO_STATUS: Record<string, Reported['status']> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

/** `cargo test`, which has no structured report outside nightly. It holds back what passing tests print. */
export async function readCargo(lines: Lines, onTest: OnTest): Promise<void> {
  let file = '';
  let failed = new Map<string, Reported>();
  let explaining: Reported | undefined;
  let unnamed = 0;
  const flush = (): void => {
    for (const test of failed.values()) onTest(test);
    [failed, explaining] = [new Map(), undefined];
  };
  for await (const line of lines) {
    const target = /^ +(?:Running (?:unittests )?(\S+) \(.*?([\w-]+?)(?:-\w{16})?\)|(Doc-tests .*))$/.exec(line);
    const [, name, word = ''] = /^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b/.exec(line) ?? [];
    const status = CARGO_STATUS[word];
    const heading = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (target) {
      flush();
      file = target[3] ?? `${target[2]} ${target[1]}`;
    } else if (heading || line === 'failures:') explaining = failed.get(heading ?? '');
    else if (explaining) explaining.message = `${explaining.message ?? ''}${line}\n`.slice(0, MESSAGE_LENGTH);
    else if (name && status) {
      // An example in the docs is named by its line, which moves.
      const test = { file, path: name.replace(/ \(line \d+\)/, '').split('::'), status };
      if (status === 'failed') failed.set(name, test);
      else onTest(test);
      unnamed--;
    } else unnamed += Number(/^running (\d+) tests?$/.exec(line)?.[1] ?? 0);
    if (line.startsWith('test result: ') && unnamed > 0) throw new Error('tests were not named, as under --quiet');
  }
  flush();
}
