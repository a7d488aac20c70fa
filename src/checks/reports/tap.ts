import { Parser, type Result } from 'tap-parser';
import type { OnTest } from './tests.ts';

const STATEMENT = /^\s*(?:(?:not )?ok(?: |$)|\d+\.\.\d+|# Subtest|Bail out!)/;
/** The parser keeps the lines between two tests in memory, and tests may print without end. */
const MOST_BETWEEN = 200;

/** TAP among other output. Each `TAP version` starts another stream. */
export class TapReader {
  readonly #onTest: OnTest;
  #parser: Parser | undefined;
  #between = 0;
  #isSound = true;

  constructor(onTest: OnTest) {
    this.#onTest = onTest;
  }

  write(line: string): void {
    const isStart = line.startsWith('TAP version ');
    const isStatement = isStart || STATEMENT.test(line);
    if (isStart) this.end();
    if (isStart || (!this.#parser && /^(?:1\.\.\d|(?:not )?ok(?: 1\b| - |$))/.test(line))) {
      this.#parser = new Parser();
      listen(this.#parser, [], this.#onTest);
    }
    this.#between = isStatement ? 0 : this.#between + 1;
    if (this.#between < MOST_BETWEEN || /^\s+\.\.\.$/.test(line)) this.#parser?.write(`${line}\n`);
  }

  /** Whether there was TAP, and it held as many tests as it said. */
  end(): boolean {
    if (!this.#parser) return false;
    this.#parser.end();
    const { count, planStart, planEnd } = this.#parser;
    this.#isSound &&= planStart >= 0 && count === Math.max(0, planEnd - planStart + 1);
    return this.#isSound;
  }
}

function listen(parser: Parser, suites: string[], onTest: OnTest): void {
  // tape reports assertions, and names their test in a comment before them.
  let title: string[] = [];
  parser.on('comment', (line: string) => {
    const text = line.replace(/^#\s*/, '').trim();
    if (!text.startsWith('Subtest')) title = [text];
  });
  parser.on('child', (child: Parser) => listen(child, [...suites, child.name], onTest));
  parser.on('assert', ({ ok, skip, todo, name, diag }: Result) => {
    const isTape = suites.length === 0 && diag?.duration_ms === undefined && title.length > 0 && !name.includes(' › ');
    const path = [...suites, ...(isTape ? title : []), ...name.split(' › ')];
    const status = skip || todo ? 'skipped' : ok ? 'passed' : 'failed';
    onTest({ file: '', path, status, message: ok ? undefined : messageIn(diag ?? {}) });
  });
}

function messageIn(details: Record<string, unknown>): string {
  const shown = Object.entries(details).filter(([key]) => !/^(?:stack|duration_ms|type|failureType|source)$/.test(key));
  return shown.map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`).join('\n');
}
