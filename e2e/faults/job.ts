import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { bash } from '../rig/deputy.ts';
import { listen } from '../rig/loopback.ts';

/** The two ways to start a job from a chat. Each is also a point: the job exists, and its start card hangs. */
export const MESSAGES = {
  'a typed command': (count) => `/deputy Find answer ${count}`,
  'a plain message': (count) => `fix the crash in src/answer${count}.ts`,
};

/** Where a job can be held after that, in the order in which it comes by. */
export const POINTS = ['start', 'setup', 'model', 'command', 'approval', 'question', 'turn end', 'check', 'repair'];

/** From these points the job runs on for a seeded moment, so that a fault also strikes between steps. */
export const MOMENTS = ['start', 'turn end'];

/**
 * One job that passes every kind of step: set-up, commands, an approval, a question, a failing check, a repair and a
 * passing check. It stops at each point that is held, and every command that runs leaves its name in `trace`.
 * Its scripts reach this process through one forwarded port, since a sandbox shares no folder with it.
 */
export async function faultJob() {
  const [reached, held, trace] = [new Set(), new Set(), []];
  const { port, close } = await listen(
    createServer(async (request, response) => {
      const [, verb, name] = request.url.split('/');
      await (verb === 'hold' ? wait(name) : trace.push(name));
      response.end();
    }),
  );
  const holdAt = (point) => `bash visit.sh hold/${point}`;
  const command = (name, line) => ({ name, ...bash(`bash visit.sh ran/${name}; ${line} && echo "did-"${name}`) });
  const options = ['Leave', 'Migrate'].map((label) => ({ label, description: label }));
  const question = { question: 'did-question?', header: 'Accounts', multiSelect: false, options };
  const work = [
    command('draft', 'echo wrong > answer.txt'),
    command('daemon', 'sh daemon.sh'),
    command('slow', 'sh slow.sh'),
    command('risky', 'touch ~/approved'),
    { name: 'question', tool: 'AskUserQuestion', input: { questions: [question] } },
  ];
  const repair = [command('repair', 'echo right > answer.txt && git add -A && git commit -qm Repair --allow-empty')];
  const mishaps = [];

  const reach = (point) => reached.add(point);

  async function wait(point) {
    reach(point);
    while (held.has(point)) await sleep(50);
  }

  return {
    port,
    close,
    files: {
      'visit.sh': `exec 3<>/dev/tcp/127.0.0.1/${port}; printf 'GET /%s HTTP/1.0\\r\\n\\r\\n' "$1" >&3; read -r _ <&3\n`,
      '.openclaw/worktree-setup.sh': `#!/bin/sh\n${holdAt('setup')}\n`,
      'daemon.sh': `setsid sh -c 'trap "" TERM; sleep 900' </dev/null >/dev/null 2>&1 &\n`,
      'slow.sh': `${holdAt('command')}\n`,
      Makefile: `test:\n\t@${holdAt('check')}\n\tgrep right answer.txt\n`,
    },
    commands: [...work, ...repair].filter(({ tool }) => tool === 'Bash'),
    /** Answers that the model gives before its next good one. */
    mishaps,

    /** Like a real model, it goes by what it sees has worked, and does again what has not. */
    async decide({ messages }) {
      const texts = messages.map((message) => JSON.stringify(message));
      const heardLast = (words) =>
        texts.findLastIndex((text, at) => messages[at].role === 'user' && text.includes(words));
      const [lost, failed] = [heardLast('Your clone was lost'), heardLast('Deputy ran')];
      const results = texts.filter((text, at) => at > Math.max(lost, failed) && text.includes('tool_result')).join();
      const next = (failed >= 0 ? repair : work).find(({ name }) => !results.includes(`did-${name}`));
      if (next?.name === 'daemon') await wait('model');
      if (!next) reach('turn end');
      if (next?.name === 'repair') await wait('turn end').then(() => wait('repair'));
      const turn = next ?? { text: 'Finished.' };
      return { ...turn, ...mishaps.shift() };
    },

    reset(points) {
      for (const set of [reached, held]) set.clear();
      for (const point of points) held.add(point);
      trace.length = 0;
      reach('start');
    },
    isAt: (point) => reached.has(point),
    isHeld: (point) => held.has(point),
    release: (point) => held.delete(point),
    timesRun: (name) => trace.filter((ran) => ran === name).length,
  };
}
