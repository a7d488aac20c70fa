import { execa } from 'execa';
import { expect, test } from 'vitest';

test("our declaration of OpenClaw's API fits the real SDK's types", async () => {
  const options = { cwd: import.meta.dirname, preferLocal: true, reject: false };
  expect(await execa('tsc', ['-p', 'host-api'], options)).toMatchObject({ stdout: '', exitCode: 0 });
});
