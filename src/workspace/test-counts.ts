interface Family {
  line: RegExp;
  /** Each match adds the number that it captures, or one if it captures none. */
  passed: RegExp;
  failed: RegExp;
}

/** Each finds the summary lines of a family of test runners. One check can run several, and several times. */
const FAMILIES: Family[] = [
  // node:test, tape
  { line: /^[#ℹ] (?:pass|fail|cancelled) +\d+$/gm, passed: /pass +(\d+)/g, failed: /(?:fail|cancelled) +(\d+)/g },
  // Jest, Vitest, Cargo, Deno, pytest, node-tap
  {
    line: /^(?: *Tests:? +\d|test result:|(?:ok|FAILED) \| \d|=* ?\d+ (?:passed|failed|skipped|errors?)\b(?=.* in [\d.]+s)|# \{ total: ).*$/gm,
    passed: /(\d+) passed|pass: (\d+)/g,
    failed: /(\d+) (?:failed|error)|fail: (\d+)/g,
  },
  // Mocha, Bun, AVA
  {
    line: /^ *\d+ (?:(?:pass|fail)(?:ing)?(?: \(.*\))?|tests? (?:passed|failed))$/gm,
    passed: /(\d+) (?:tests? )?pass/g,
    failed: /(\d+) (?:tests? )?fail/g,
  },
  // Go has no summary. Subtests are indented, and count with their parent.
  { line: /^(?:--- (?:PASS|FAIL): |\? .*\[no test files\]$)/gm, passed: /PASS:/g, failed: /FAIL:/g },
];

/** What pnpm and Turborepo put before each line of a package. */
const PACKAGE_PREFIX = /^[\w@./-]+[ :]test(?::[\w-]+)*: /gm;
/** Without `-v`, Go names only the tests that fail. */
const GO_SUMMARY = /^(?:ok {2}|FAIL)\t/m;
const GO_PROGRESS = /^(?:=== (?:RUN|PAUSE|CONT|NAME) | *--- PASS: ).*\n/gm;

/** Nothing, where the output has no summary that we know, or where a sum would leave tests out. */
export function countTests(output: string): { passed?: number; failed?: number } {
  const isCut = output.startsWith('…');
  if (GO_SUMMARY.test(output) && (isCut || !output.includes('=== RUN'))) return {};
  if (isCut && output.includes('test result:')) return {};

  const text = output.replaceAll('\r\n', '\n').replace(PACKAGE_PREFIX, '');
  const summaries = FAMILIES.map((family) => ({ ...family, summary: text.match(family.line)?.join('\n') ?? '' }));
  if (summaries.every(({ summary }) => !summary)) return {};
  const sum = (kind: 'passed' | 'failed'): number =>
    summaries
      .flatMap((family) => [...family.summary.matchAll(family[kind])])
      .reduce((all, [, first, second]) => all + Number(first ?? second ?? 1), 0);
  return { passed: sum('passed'), failed: sum('failed') };
}

/** The lines that were asked for only to be counted would push a failure out of the end that is kept. */
export function withoutProgress(output: string): string {
  return output.replace(GO_PROGRESS, '');
}
