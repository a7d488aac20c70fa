import { expect, test } from 'vitest';
import { addressee } from './addressee.ts';

test.for([
  ['Have Codex fix the failing test', 'codex'],
  ['please ask gemini to add a login page', 'gemini'],
  ['Codex: rename the cart module', 'codex'],
  ['请让Gemini修复登录', 'gemini'],
  ['Use Gemini to caption uploads', undefined],
  ['Let users pick Gemini as their model', undefined],
  ["Get Gemini's token counts into the log", undefined],
  ['Bug: codex is misspelled', undefined],
])('%s is for %s', ([task, agent]) => {
  expect(addressee(task, ['claude', 'codex', 'gemini'])).toBe(agent);
});
