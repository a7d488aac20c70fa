import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchDir, writeFiles } from '../../e2e/rig/repository.ts';
import { STAND_INS } from './gstack.ts';
import { Methods } from './method.ts';

const TDD = '---\ndescription: Test first.\n---\nWatch it fail.\nThen fix it.\n';

function methodsWith(files) {
  const folder = scratchDir();
  writeFiles(folder, files);
  return new Methods(folder);
}

test('every built-in method loads, each stand-in is one of them, and simple adds nothing', () => {
  const methods = methodsWith({});
  expect(methods.list().filter((method) => 'problem' in method)).toEqual([]);
  expect(methods.list().map(({ name }) => name)).toEqual(expect.arrayContaining([...STAND_INS.values()]));
  expect(methods.find('simple')).toMatchObject({ workflow: 'build', instructions: '' });
});

test.each([
  ['a BOM', `\uFEFF${TDD}`],
  ['trailing and no-break spaces', TDD.replaceAll(' ', '\u00A0').replaceAll('\n', ' \n')],
  ['CRLF', TDD.replaceAll('\n', '\r\n')],
  ['blank lines and spaces around the fences', `\n\n${TDD.replaceAll('---', '---  ')}\n\n`],
])('a file with %s reads as the clean one', (_, text) => {
  expect(methodsWith({ 'Test First.md': text }).find('test-first')).toMatchObject({
    description: 'Test first.',
    instructions: 'Watch it fail.\nThen fix it.',
  });
});

test.each([
  ['Just text', 1, 'Begin the file with'],
  ['---\ndescription: x\n', 1, 'never ends'],
  ['---\ndescription: Use: always\n---', 2, 'quote a value'],
  ['---\ndescription: x\nworkflow: bulid\n---', 3, 'build'],
  ['---\ndescription: x\n\nworkfow: plan\n---', 4, 'workfow'],
  [[...TDD].join('\0'), 1, 'Save the file as UTF-8'],
  [TDD + 'x'.repeat(70_000), 1, '64 KB'],
])('broken file %# names its line, and disables only itself', (text, line, cause) => {
  const methods = methodsWith({ 'bad.md': text, 'tdd.md': TDD });
  expect(() => methods.find('bad')).toThrow(new RegExp(`bad\\.md:${line}: .*${cause}`, 's'));
  expect(methods.find('tdd').description).toBe('Test first.');
});

test("a user's file replaces the built-in one, and a name is never a path", () => {
  const methods = methodsWith({ 'medium.md': TDD });
  expect(methods.find('medium').source).toBe('user');
  expect(() => methods.find('../job')).toThrow('There is no method');
});

test.each(['office-hours', 'ceo-review', 'investigate', 'retro'])('the skill %s needs no other file', (name) => {
  const text = readFileSync(new URL(`../../skills/${name}/SKILL.md`, import.meta.url), 'utf8');
  expect(text).toMatch(new RegExp(`^---\nname: ${name}\ndescription: .+\n---\n`));
  expect(text).not.toMatch(/\.\.\/|prompts\//);
});
