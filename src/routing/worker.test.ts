import { expect, test } from 'vitest';
import { workerOf } from './worker.ts';

test.for([
  ['Have Codex fix the failing test', { agent: 'codex' }],
  ['please ask gemini to add a login page', { agent: 'gemini' }],
  ['Codex: rename the cart module', { agent: 'codex' }],
  ['请让Gemini修复登录', { agent: 'gemini' }],
  ['用 codex 修一下登录页', { agent: 'codex' }],
  ['use codex to fix the login bug', { agent: 'codex' }],
  ['add pagination to the orders api with codex', { agent: 'codex' }],
  ['fix the login bug with gemini', { agent: 'gemini' }],
  ['fix the login bug, use opus', { model: 'opus' }],
  ['use gpt-5.1 to refactor the cart', { model: 'gpt-5.1' }],
  ['Use Gemini to caption uploads', {}],
  ['replace openai with gemini', {}],
  ['fix the integration with gemini', {}],
  ['Let users pick Gemini as their model', {}],
  ["Get Gemini's token counts into the log", {}],
  ['Bug: codex is misspelled', {}],
])('%s is for %j', ([task, worker]) => {
  expect(workerOf(task, ['claude', 'codex', 'gemini'])).toEqual(worker);
});
