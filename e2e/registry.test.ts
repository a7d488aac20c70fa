import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PANEL_OPTIONS } from '../src/core/panel.ts';
import { PANEL_WORKFLOWS } from '../src/core/panel-names.ts';
import { Methods } from '../src/methods/method.ts';
import { OPERATIONS } from '../src/runner/operations/table.ts';

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), 'utf8');
const named = (text) => [...new Set(text.match(/\b(?:octopus|deputy|claude|guardspine|rlm)_[a-z_]+/g))].sort();
const tools = Object.values(OPERATIONS).flatMap(({ tool }) => tool ?? []);
const methods = new Methods('/nowhere').list();

test('every built-in method loads, and each workflow of a panel has its method and its tool', () => {
  expect(methods.filter((method) => 'problem' in method)).toEqual([]);
  for (const name of PANEL_WORKFLOWS) {
    expect(methods).toContainEqual(expect.objectContaining({ name, workflow: name }));
    expect(tools).toContain(`octopus_${name}`);
  }
});

test("the plugin's manifest declares every tool, and no other", () => {
  const { contracts, toolMetadata } = JSON.parse(read('openclaw.plugin.json'));
  // The plugin answers this one itself, so that it works with no runner.
  const all = [...tools, 'guardspine_status'].sort();
  expect(contracts.tools.toSorted()).toEqual(all);
  expect(Object.keys(toolMetadata).sort()).toEqual(all);
});

test('the docs name every tool, method and option, and no tool that does not exist', () => {
  const workflows = read('docs/workflows.md');
  expect(named(read('docs/mcp.md'))).toEqual([...tools, 'deputy_wait'].sort());
  expect(tools).toEqual(expect.arrayContaining(named(workflows)));
  const options = Object.values(PANEL_OPTIONS).flatMap(({ shape }) => Object.keys(shape));
  const words = [...methods.map(({ name }) => name), ...options];
  const docs = `${workflows}${read('docs/methods.md')}`;
  expect(words.filter((word) => !new RegExp(`\`/?${word}\``).test(docs))).toEqual([]);
});
