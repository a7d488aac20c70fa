import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { scratchDir, writeFiles } from './rig/repository.ts';
import { copyBuild } from './rig/tarball.ts';

const OPENCLAW = fileURLToPath(new URL('node_modules/openclaw/openclaw.mjs', import.meta.url));
const SKILLS = ['ceo-review', 'investigate', 'office-hours', 'retro'];

test('the real OpenClaw finds the four skills in the published files, and offers them to its model', async () => {
  const home = scratchDir();
  const published = copyBuild(join(home, 'deputy'));
  const plugins = { allow: ['deputy'], load: { paths: [published] }, entries: { deputy: { enabled: true } } };
  writeFiles(home, { '.openclaw/openclaw.json': JSON.stringify({ plugins }) });
  const env = {
    HOME: home,
    PATH: process.env.PATH,
    OPENCLAW_OFFLINE: '1',
    OPENCLAW_NO_RESPAWN: '1',
    DO_NOT_TRACK: '1',
  };
  const { stdout } = await execa(process.execPath, [OPENCLAW, 'skills', 'list', '--json'], {
    env,
    extendEnv: false,
    cwd: home,
  });

  const ours = JSON.parse(stdout).skills.filter(({ name }) => SKILLS.includes(name));
  expect(ours).toMatchObject(SKILLS.map((name) => ({ name, eligible: true, modelVisible: true })));
});
