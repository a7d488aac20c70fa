import { expect, test } from 'vitest';
import { scratchDir, writeFiles } from '../../e2e/rig/repository.ts';
import { findSkill, invocation, skillsNamed } from './gstack.ts';

function installed(folders, agent = 'claude') {
  const home = scratchDir();
  writeFiles(home, Object.fromEntries(folders.map((folder) => [`${folder}/SKILL.md`, 'A skill.'])));
  return { agent, env: { HOME: home }, project: { name: 'shop', path: `${home}/shop` } };
}

test.each([
  ['/review', ['review']],
  ['Load gstack. Run /CSO', ['cso']],
  ['/gstack-qa https://example.com/ship', ['qa']],
  ['run /review, then /ship', ['review', 'ship']],
  ['先跑/review然后/ship', ['review', 'ship']],
  ['/review how /health is served', ['review']],
  ['/investigate the /ship endpoint and src/qa', ['investigate']],
  ['please run /health', ['health']],
  ['/login is slow, do a security audit', ['cso']],
  ['upgrade gstack', ['upgrade']],
  ['do a code review', ['review']],
  ['/revieww', ['revieww']],
  ['/../../etc/passwd', []],
  ['look at the checkout', []],
])('%j asks for %j', (task, names) => {
  expect(skillsNamed(task, installed(['.claude/skills/health']))).toEqual(names);
});

test.each([
  ['.claude/skills/qa', 'claude', /^\/qa the cart$/],
  ['.claude/skills/gstack-qa', 'claude', /^\/gstack-qa the cart$/],
  ['.claude/skills/gstack/qa', 'claude', /read all of `.*gstack\/qa\/SKILL.md`.*the cart/s],
  ['shop/.claude/skills/gstack/qa', 'claude', /read all of `.*shop\/.claude\/.*SKILL.md`/],
  ['.codex/skills/gstack-qa', 'codex', /read all of `.*\.codex\/skills\/gstack-qa\/SKILL.md`/],
  ['.claude/skills/qa', 'gemini', /read all of `.*skills\/qa\/SKILL.md`/],
])('a skill in %s is run for %s as it is installed', (folder, agent, prompt) => {
  expect(invocation(findSkill('qa', installed([folder], agent)), 'the cart')).toMatch(prompt);
});
