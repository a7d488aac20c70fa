import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PLANNING } from '../../../e2e/rig/gsd.ts';
import { scratchDir, writeFiles } from '../../../e2e/rig/repository.ts';
import { gsdCommandIn } from '../../routing/gsd-command.ts';
import { checkpointIn } from './checkpoint.ts';
import { gsdSpellings } from './installation.ts';
import { readStanding } from './standing.ts';

function folderWith(files) {
  const folder = scratchDir();
  writeFiles(folder, files);
  return folder;
}

test.each([
  '/gsd:plan-phase 2 --auto',
  ' /GSD-Plan-Phase\n2 --auto ',
  '/gsd_plan_phase@deputy_bot 2 —auto',
  '/gsd plan-phase 2 --auto',
  '/gsd：plan-phase 2 --auto',
])('reads %j', (text) => expect(gsdCommandIn(text)).toEqual({ name: 'plan-phase', args: '2 --auto' }));

test('a bare /gsd is help, and other words are no command', () => {
  expect(gsdCommandIn('/gsd')).toEqual({ name: 'help', args: '' });
  for (const text of ['/gsdx', 'run /gsd:help', '/gsd/file.md is broken']) expect(gsdCommandIn(text)).toBeUndefined();
});

test('an older install is sent the spelling with the colon', () => {
  const HOME = folderWith({ '.claude/commands/gsd/progress.md': 'x', '.claude/skills/gsd-help/SKILL.md': 'x' });
  expect(gsdSpellings(['progress', 'help'], { HOME })).toEqual({ progress: '/gsd:progress', help: '/gsd-help' });
});

test.each(['get-shit-done-cc/get-shit-done', '@opengsd/gsd-core/gsd-core'])(
  "the checkpoints of %s's manual get buttons",
  (folder) => {
    const manual = new URL(`../../../e2e/node_modules/${folder}/references/checkpoints.md`, import.meta.url);
    const examples = readFileSync(manual, 'utf8')
      .split('```')
      .filter((block) => block.includes('CHECKPOINT: '));
    const questions = examples.slice(0, 3).map(checkpointIn);
    expect(questions.map(({ options }) => options.map(({ label }) => label))).toEqual([
      ['approved'],
      ['supabase', 'clerk', 'nextauth'],
      ['done'],
    ]);
    for (const { text } of questions) expect(text).not.toMatch(/[║═─]|\*\*|###/);
  },
);

test('a checkpoint that was passed, or only spoken of, asks nothing', () => {
  expect(checkpointIn('The plan has a CHECKPOINT: it comes last.')).toBeUndefined();
  expect(checkpointIn('### CHECKPOINT: Verification Required\n⚡ Auto-approved\nDone.')).toBeUndefined();
  expect(checkpointIn('### 检查点：需要验证\n\n**输入 `pass` 或描述问题所在。**').options).toEqual([{ label: 'pass' }]);
});

test('the phase is read from state files however they were saved, and never through a link', () => {
  const saved = Object.entries(PLANNING).map(([path, text]) => [path, `\uFEFF${text.replaceAll('\n', ' \r\n')}`]);
  const planned = folderWith(Object.fromEntries(saved));
  expect(readStanding(planned)).toEqual({
    reached: '1',
    progress: { done: 1, total: 3, phase: 'Phase 1 (Base): Phase complete' },
  });
  const inserted =
    '---\nprogress:\n  total_phases: 4\n  completed_phases: 2\n---\n**Phase:** 02.1 (Hotfix) — EXECUTING\n';
  expect(readStanding(folderWith({ '.planning/STATE.md': inserted }))).toMatchObject({
    reached: '2.1',
    progress: { done: 2, total: 4 },
  });
  const linked = scratchDir();
  symlinkSync(join(planned, '.planning'), join(linked, '.planning'));
  expect(readStanding(linked)).toBeNull();
});
