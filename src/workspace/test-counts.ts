/** Each finds the summary lines of a family of test runners. Cargo prints one for each binary, so they are added up. */
const SUMMARIES: { line: RegExp; passed: RegExp; failed: RegExp }[] = [
  // node:test
  { line: /^[#ℹ] (?:pass|fail) \d+$/gm, passed: /pass (\d+)/g, failed: /fail (\d+)/g },
  // Jest, Vitest, Cargo, pytest
  {
    line: /^(?:\s*Tests:?\s+\d|test result:|=* ?\d+ (?:passed|failed)\b(?=.* in \d)).*$/gm,
    passed: /(\d+) passed/g,
    failed: /(\d+) failed/g,
  },
  // Mocha, Bun
  { line: /^\s*\d+ (?:pass|fail)(?:ing)?(?: \(.*\))?$/gm, passed: /(\d+) pass/g, failed: /(\d+) fail/g },
];

/** Nothing, where the output has no summary that we know. */
export function countTests(output: string): { passed?: number; failed?: number } {
  for (const { line, passed, failed } of SUMMARIES) {
    const summary = output.match(line)?.join('\n');
    if (!summary) continue;
    const sum = (pattern: RegExp): number => [...summary.matchAll(pattern)].reduce((all, [, n]) => all + Number(n), 0);
    return { passed: sum(passed), failed: sum(failed) };
  }
  return {};
}
