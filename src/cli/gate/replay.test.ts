import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { deputyPaths } from '../../core/paths.ts';
import { replay } from './replay.ts';

const root = mkdtempSync(join(tmpdir(), 'gate-replay-'));
afterAll(() => rmSync(root, { recursive: true }));

let nextId = 0;
const bash = (command) => ({ type: 'tool_use', id: `toolu_${nextId++}`, name: 'Bash', input: { command } });

function transcript(name, sessionId, calls, end = '') {
  const entry = (type, content) => JSON.stringify({ type, sessionId, cwd: '/Users/sam/shop', message: { content } });
  const file = join(root, 'projects', name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, [entry('user', 'Fix it'), ...calls.map((call) => entry('assistant', [call])), end].join('\r\n'));
}

async function printed(files, options) {
  const log = vi.spyOn(console, 'log').mockReturnValue();
  try {
    await replay(deputyPaths({ HOME: root }), files, options);
    return log.mock.calls[0][0];
  } finally {
    log.mockRestore();
  }
}

test('it counts runs that would have asked, about what, and the grants that would help', async () => {
  const status = bash('curl https://status.example.com');
  transcript('a.jsonl', 'a', [bash('npm i left-pad && git fetch'), bash('git push'), bash('deputy approve 1')]);
  transcript('b.jsonl', 'b', [status, status, bash('wget https://status.example.com/b')], '{"type":"assist');
  transcript('c.jsonl', 'c', [bash('curl https://status.example.com')]);
  transcript('c/subagents/agent-1.jsonl', 'c', [bash('rm -r ~/Pictures')]);
  const folder = [join(root, 'projects')];
  expect(JSON.parse(await printed(folder, { json: true }))).toEqual({
    ...{ runs: 3, calls: 7, asked: 2, questions: 4, noted: 1, refused: 1, unreadableLines: 1 },
    about: [
      { rule: 'network.fetch', example: 'It uses the network (status.example.com).', runs: 2, questions: 3 },
      { rule: 'file.delete-outside', example: expect.stringContaining('(~/Pictures)'), runs: 1, questions: 1 },
    ],
    grants: [{ project: '/Users/sam/shop', grants: ['network.fetch status.example.com'], runs: 1, questions: 3 }],
  });
  expect(await printed(folder, {})).toContain('2 of 3 runs would have asked (66.7%): 4 of 7 calls.');
});

test('a missing file, and one that is no transcript, are refused with the cause', async () => {
  writeFileSync(join(root, 'notes.txt'), 'Not a transcript\n');
  await expect(printed([join(root, 'gone.jsonl')], {})).rejects.toThrow(/There is no .*gone\.jsonl/);
  await expect(printed([join(root, 'notes.txt')], {})).rejects.toThrow(/no tool call in .*notes\.txt/);
});
