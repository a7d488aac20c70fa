import { expect, test } from 'vitest';
import { ruleEntries } from '../policy/rules/catalog.ts';
import { approvalCard } from './ask.ts';

const APPROVAL = { id: 'a1', job: '7', tier: 'L3', action: 'x', complete: true, reason: 'Why.', council: null };
const textOf = (rules, language = 'en', grantable = true) =>
  JSON.stringify(approvalCard({ ...APPROVAL, expiresAt: '2100-01-01', rules, grantable }, language).blocks);

test('a card says what allowing for the job covers, where it offers that', () => {
  expect(textOf(['package.new', 'shell.run'])).toContain('also allows any other new package, until this job ends.');
  expect(textOf(['network.fetch'], 'zh')).toContain('还会允许再次从同一主机下载');
  expect(textOf(['migrations'])).toContain('matches the same rule');
  expect(textOf(['package.new'], 'en', false)).not.toContain('also allows');
});

test('each built-in rule that can be allowed for a job has its own words', () => {
  const vague = ruleEntries().filter(([id, { grant }]) => grant && textOf([id]).includes('the same rule'));
  expect(vague).toEqual([]);
});
