import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { bundleOf } from './bundle.ts';
import { hardFailures } from './hard-failures.ts';
import { aggregate, entriesToShow } from './rubric.ts';
import { verifyBundle } from './verify.ts';

const { privateKey, publicKey } = generateKeyPairSync('ed25519');
const bundleWith = (events) =>
  bundleOf(
    events.map(({ at = '2026-01-02T00:00:00Z', ...event }, seq) => ({ stream: 's', seq, at, event })),
    privateKey,
  );
const codesOf = (bundle) => hardFailures(bundle, verifyBundle(bundle, publicKey)).map(({ code }) => code);

const search = { patterns: ['eval'], globs: [], files: 3, withheld: 0, matches: 0 };
const found = { search: { ...search, matches: 1 }, citations: [{ file: 'a.js', line: 1, digest: '' }] };
const claim = (fields) => ({
  type: 'audit.claim',
  claim: { id: 'A', severity: 'critical', status: 'pass', expect: 'zero_matches', search, citations: [], ...fields },
});
const allowed = { type: 'action.judged', tier: 'L4', allowed: true, by: 'person', approval: 'x' };

test.each([
  [[], [claim({})]],
  [[], [claim({ status: 'fail', ...found })]],
  [[], [claim({ status: 'fail', expect: 'matches_present' })]],
  [[], [{ type: 'approval.decided', id: 'x', decision: 'allow-once' }, allowed]],
  [['NO_EVIDENCE', 'INCOMPLETE_SEARCH'], [claim({ search: undefined })]],
  [['INCOMPLETE_SEARCH'], [claim({ search: { ...search, files: 0 } })]],
  [['VERDICT_CONTRADICTED'], [claim(found)]],
  [['VERDICT_CONTRADICTED'], [claim({ status: 'fail' })]],
  [
    ['VERDICT_CONTRADICTED'],
    [claim({ status: 'fail', ...found }), { type: 'audit.ended', verdict: 'PASS', threshold: 'low' }],
  ],
  [['VERDICT_CONTRADICTED'], [{ type: 'job.ended', job: { status: 'success', checks: { status: 'failed' } } }]],
  [
    ['CIRCULAR_REASONING'],
    [{ type: 'audit.started', manifest: 'a.js' }, claim({ expect: 'matches_present', ...found })],
  ],
  [['NO_EVIDENCE'], [allowed]],
  [['TIME_BACKWARDS'], [claim({}), { ...claim({}), at: '2026-01-01T00:00:00Z' }]],
  [['BAD_SCHEMA'], [{ type: 'audit.claim' }]],
])('hard failures %j, case %#', (codes, events) => {
  expect(codesOf(bundleWith(events))).toEqual(codes);
});

test('damage is a hard failure of its own kind', () => {
  const bundle = bundleWith([claim({})]);
  expect(codesOf({ ...bundle, version: '9' })).toEqual(['BAD_SCHEMA']);
  expect(codesOf({ ...bundle, risk_tier: 'L4' })).toEqual(['EDITED_LATER']);
  expect(codesOf({ ...bundle, items: [{ ...bundle.items[0], content: {} }] })).toEqual(['BROKEN_CHAIN']);
});

/** Each seat's five scores, as digits in the rubric's order. */
const seats = (...given) =>
  given.map((digits, index) => {
    const [completeness, precision, reasoning, negativeProof, chain] = [...(digits ?? '')].map(Number);
    const answer = digits && { reason: '', scores: { completeness, precision, reasoning, negativeProof, chain } };
    return { seat: `${index}`, weight: [0.4, 0.35, 0.25][index], answer };
  });

test.each([
  [['44444', '44444', '44444'], 'PASS', 4],
  [['55555', '45454', '44444'], 'PASS', 4.52],
  [['44443', '33333', '33333'], 'CONDITIONAL_PASS', 3.34],
  [['33332', '22222', '22222'], 'FAIL', 2.34],
  [['55555', '55555', '33333'], 'ESCALATE', 4.5],
  [['55555', '55555', '55552'], 'ESCALATE', 4.89],
  [['55555', '55555', undefined], 'ESCALATE', 5],
  [[], 'ESCALATE', null],
])('scores %j give %s at %s, in any order', (given, verdict, score) => {
  expect(aggregate(seats(...given))).toMatchObject({ verdict, score });
  expect(aggregate(seats(...given).reverse())).toMatchObject({ verdict, score });
});

test('a long job is shown with its risky actions, and says how much was left out', () => {
  const routine = Array(500).fill({ ...allowed, tier: 'L1' });
  const { entries, omitted } = entriesToShow(bundleWith([...routine, allowed, ...routine]));
  expect(entries).toContainEqual(expect.objectContaining({ sequence: 500 }));
  expect(omitted).toBeGreaterThan(0);
  expect(entries.length + omitted).toBe(1001);
});
