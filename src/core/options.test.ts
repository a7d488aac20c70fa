import { expect, test } from 'vitest';
import { marksOf, picked, pressOf } from './options.ts';

const asking = (labels, text = 'Which?') => ({ text, options: labels.map((label) => ({ label })) });

test.for([
  [['5', '3', '1'], '3', ['3']],
  [['5', '3', '1'], '1', ['1']],
  [['5', '3', '1'], '2', []],
  [['5', '3', '1'], 'a', ['5']],
  [['5 tries', '3 tries', 'No limit'], '3', ['3 tries']],
  [['Leave', 'Migrate'], '２', ['Migrate']],
  [['Leave', 'Migrate'], '2)', ['Migrate']],
  [['Leave', 'Migrate'], 'migrate.', ['Migrate']],
  [['Leave', 'Migrate'], '7', []],
  [['CSV', 'JSON', 'XML'], '1 and 3', ['CSV', 'XML']],
  [['CSV', 'JSON', 'XML'], 'csv, 2', ['CSV', 'JSON']],
  [['CSV', 'JSON', 'XML'], 'not csv', []],
  [['CSV', 'JSON', 'XML'], '', []],
])('of %j, %j picks %j', ([labels, answer, chosen]) => expect(picked(asking(labels), answer)).toEqual(chosen));

test('each button picks its own option, and no number stands twice on a card', () => {
  for (const question of [asking(['2', '1']), asking(['B', 'A'], 'Found:\n1. one'), asking(['Yes', 'No'])]) {
    const pressed = question.options.flatMap((_, at) => picked(question, pressOf(question, at)));
    expect(pressed).toEqual(question.options.map(({ label }) => label));
  }
  expect(marksOf(asking(['Go on', 'Stop'], 'Found:\n1. one'))).toEqual(['A', 'B']);
});
