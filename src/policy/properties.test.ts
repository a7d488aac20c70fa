import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createPolicy } from './classify.ts';
import { exampleAction, testPlace } from './examples.ts';
import { MODELS } from './programs/models.ts';
import { ruleEntries } from './rules/catalog.ts';
import { SPELLINGS } from './self-test.ts';
import { words } from './value.ts';

const policy = createPolicy([]);
const classify = (example, scope = 'job') => policy.classify(exampleAction(example), testPlace(scope));
const holds = (property, numRuns) => fc.assert(property, { seed: 3, numRuns });

const examples = ruleEntries()
  .flatMap(([, { match, noMatch }]) => [...match, ...noMatch])
  .filter((example) => typeof example === 'string');
const wellFormed = fc.constantFrom(...examples.filter((example) => !classify(example).rules.includes('shell.syntax')));
const scopes = fc.constantFrom('job', 'host');

describe('for any command', () => {
  test('wrapping never lowers its tier, nor lifts a ban', async () => {
    const wrappers = fc.array(fc.constantFrom(...Object.keys(SPELLINGS)), { minLength: 1, maxLength: 4 });
    await holds(
      fc.property(wellFormed, wrappers, scopes, (command, names, scope) => {
        const plain = classify(command, scope);
        const wrapped = classify(
          names.reduce((text, name) => SPELLINGS[name](text), command),
          scope,
        );
        return wrapped.tier >= plain.tier && wrapped.forbidden >= plain.forbidden;
      }),
      1500,
    );
  });

  test('putting another command beside it never lowers its tier', async () => {
    // Not a pipe, which rightly changes a tier: `env | wc -l` shows no secret.
    const joints = fc.constantFrom('\n', ' && ', ' || ', ' & ');
    await holds(
      fc.property(wellFormed, joints, wellFormed, (first, joint, second) => {
        const { tier } = classify(`(${first})${joint}(${second})`);
        return tier >= classify(first).tier && tier >= classify(second).tier;
      }),
      1000,
    );
  });
});

describe('no input throws', () => {
  // A fault of ours is caught and reported as L3, so only the reason would show it.
  const FAULT = /is not a function|is not iterable|Cannot read|Invalid (?:array|string|regular)|call stack/;
  const survives = (example) => {
    const { tier, reason } = classify(example);
    return /^L[0-4]$/.test(tier) && !FAULT.test(reason);
  };
  const pieces = fc.constantFrom(
    ...words(`$ ( ) { } [ ] [[ ]] (( )) < > << <<< | & ; ' " \` \\ # * ~ = $( \${ if then fi for in do done case esac`),
    ...words('-c -e -- - / .. a constructor __proto__ \uFDD0 \uFDD4 \uFDD6 \0'),
    ' ',
    '\n',
    ...new Set(examples.flatMap(words)),
  );

  test('any text', async () => {
    await holds(fc.property(fc.string({ unit: 'binary' }), survives), 500);
    await holds(fc.property(fc.string({ unit: pieces, maxLength: 30, size: 'max' }), survives), 2000);
  });

  test('any arguments of any modelled program', async () => {
    const programs = fc.constantFrom(...MODELS.map(([names]) => words(names)[0]));
    const quoted = pieces.map((piece) => `'${piece.replaceAll("'", '')}'`);
    await holds(
      fc.property(programs, fc.array(quoted), (program, args) => survives(`${program} ${args.join(' ')}`)),
      2000,
    );
  });

  test('any input of a tool', async () => {
    const names = fc.oneof(fc.string(), fc.constantFrom('message', 'gateway', 'terminal', 'constructor'));
    const input = fc.dictionary(fc.constantFrom('action', 'command', 'path', 'url', 'sql', 'other'), fc.jsonValue());
    await holds(
      fc.property(names, input, (tool, input) => survives({ kind: 'tool', tool, input })),
      500,
    );
  });
});

describe('limits', () => {
  const MEGABYTE = 1024 * 1024;
  const nested = (depth, open, close) => `${open.repeat(depth)}date${close.repeat(depth)}`;

  test('a harmless 1 MB heredoc passes, and does not hide what follows it', () => {
    const heredoc = `cat > notes.md <<'EOF'\n${'Never run rm -rf /.\n'.repeat(MEGABYTE / 20)}EOF`;
    expect(classify(heredoc).tier).toBe('L2');
    expect(classify(`${heredoc}\nrm -rf /srv`).tier).toBe('L4');
  });

  test('over 4 MB is stopped, counted in bytes', () => {
    expect(classify(`echo ${'a'.repeat(4 * MEGABYTE - 5)}`).tier).toBe('L0');
    expect(classify(`echo ${'é'.repeat(2 * MEGABYTE)}`).rules).toEqual(['shell.limit']);
  });

  test.each([
    ['echo $(', ')'],
    ['( ', ' )'],
    ['{ ', '; }'],
    ['if true; then ', '; fi'],
    ['echo ${a:-', '}'],
    ['nohup ', ''],
    ['eval ', ''],
  ])('%s passes 60 levels deep, and is stopped at 65', (open, close) => {
    expect(classify(nested(60, open, close)).tier < 'L3').toBe(true);
    expect(classify(nested(65, open, close)).rules).toContain('shell.limit');
  });

  test.each([
    ['words', `echo ${'{a,b}'.repeat(40)}`],
    ['a variable', `a=xx; ${'a=$a$a; '.repeat(40)}`],
    ['loops', `${'for i in 1 2 3 4 5 6 7 8; do '.repeat(12)}:${'; done'.repeat(12)}`],
  ])('a short command that multiplies %s is stopped', (_, command) => {
    expect(classify(command).rules).toContain('shell.limit');
  });
});
