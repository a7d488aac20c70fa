import { describe, expect, test } from 'vitest';
import { describeAction } from '../core/action.ts';
import { createPolicy } from './classify.ts';
import { exampleAction, testPlace } from './examples.ts';
import { ruleEntries } from './rules/catalog.ts';
import { policyCases } from './self-test.ts';

const policy = createPolicy([]);
const classify = (example, scope = 'job') => policy.classify(exampleAction(example), testPlace(scope));

describe('built-in rules', () => {
  test.each(ruleEntries())('%s matches its examples and no others', (id, { match, noMatch }) => {
    const matches = (example) => classify(example).rules.includes(id);
    expect(match.length * noMatch.length).toBeGreaterThan(0);
    expect(match.filter((example) => !matches(example))).toEqual([]);
    expect(noMatch.filter(matches)).toEqual([]);
  });

  test('every case of the self-test is in its range', () => {
    const cases = policyCases([]);
    const wrong = cases.filter(({ action, scope, least, most }) => {
      const { tier } = policy.classify(action, testPlace(scope));
      return tier < least || tier > most;
    });
    expect(cases.length).toBeGreaterThan(310);
    expect(wrong.map(({ action }) => describeAction(action))).toEqual([]);
  });
});
