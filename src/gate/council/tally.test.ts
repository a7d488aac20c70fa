import { expect, test } from 'vitest';
import { CRITERIA } from '../../core/council.ts';
import { tally } from './tally.ts';

const all = (score) => Object.fromEntries(CRITERIA.map((name) => [name, score]));
const vote = (ruling, scores = all(5), weight = 1) => ({ seat: 'a', weight, ruling, scores, reason: 'Because.' });

test.each([
  ['PASS PASS PASS', 'PASS'],
  ['PASS PASS', 'PASS'],
  ['PASS', 'ESCALATE'],
  ['PASS PASS ESCALATE', 'ESCALATE'],
  ['PASS PASS FAIL', 'FAIL'],
  ['ESCALATE FAIL', 'FAIL'],
])('%s is %s', (rulings, ruling) => {
  expect(tally(rulings.split(' ').map((one) => vote(one))).ruling).toBe(ruling);
});

test('no weight outvotes a FAIL', () => {
  expect(tally([vote('PASS', all(5), 99), vote('PASS', all(5), 99), vote('FAIL', all(5), 0.01)]).ruling).toBe('FAIL');
});

test.each(CRITERIA)('a PASS needs a 3 for %s', (name) => {
  const withScore = (score) => tally([vote('PASS'), vote('PASS', { ...all(5), [name]: score })]);
  expect(withScore(3).ruling).toBe('PASS');
  expect(withScore(2).ruling).toBe('ESCALATE');
  expect(withScore(2).votes[1]).toMatchObject({ ruling: 'ESCALATE', reason: expect.stringContaining(name) });
});

test('scores are weighted over the seats that gave any', () => {
  const silent = vote('ESCALATE', null, 0.25);
  expect(tally([vote('PASS', all(5), 0.4), vote('PASS', all(3), 0.35), silent]).scores).toEqual(all(4.1));
  expect(tally([silent]).scores).toBeNull();
});
