import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../../../e2e/rig/repository.ts';
import { keepRoutingGuide, removeRoutingGuide } from './routing-guide.ts';

function agentsFile(text) {
  const file = join(scratchDir(), 'AGENTS.md');
  if (text !== undefined) writeFileSync(file, text);
  return file;
}

test('writes nothing unless asked', () => {
  const file = agentsFile();
  expect(keepRoutingGuide(file, false)).toBe(false);
  expect(existsSync(file)).toBe(false);
});

test('adds one section, however often it runs, in the line endings of the file', () => {
  const own = '\uFEFF# 规则\r\nBe brief.';
  const file = agentsFile(own);
  keepRoutingGuide(file, true);
  keepRoutingGuide(file, true);
  const text = readFileSync(file, 'utf8');
  expect(text.startsWith(`${own}\r\n\r\n<!-- deputy:begin`)).toBe(true);
  expect(text.match(/^## Deputy/gm)).toHaveLength(1);
  expect(text).not.toMatch(/[^\r]\n/);
});

test('brings an old section up to date where it stands', () => {
  const file = agentsFile('Before\n<!-- deputy:begin -->\nStale\n<!-- deputy:end -->\nAfter\n');
  keepRoutingGuide(file, false);
  expect(readFileSync(file, 'utf8')).toMatch(/^Before\n<!--[^\n]*\n## Deputy\n.*<!-- deputy:end -->\nAfter\n$/s);
  expect(readFileSync(file, 'utf8')).not.toContain('Stale');
});

test('leaves a file alone whose section has lost its end', () => {
  const text = 'Mine\n<!-- deputy:begin -->\nAlso mine\n';
  const file = agentsFile(text);
  expect(() => keepRoutingGuide(file, true)).toThrow(`${file}:2: Deputy's markers do not pair up`);
  expect(readFileSync(file, 'utf8')).toBe(text);
});

test.each([
  ['Latin-1', Buffer.from('Café\n', 'latin1')],
  ['UTF-16', Buffer.from('\uFEFFMine\n', 'utf16le')],
  ['UTF-16 with no mark', Buffer.from('Mine\n', 'utf16le')],
])('never writes to a file in %s, and minds it only if it would have to', (_, bytes) => {
  const file = agentsFile(bytes);
  expect([keepRoutingGuide(file, false), removeRoutingGuide(file)]).toEqual([false, false]);
  expect(() => keepRoutingGuide(file, true)).toThrow('Save it as UTF-8');
  expect(readFileSync(file)).toEqual(bytes);
});
