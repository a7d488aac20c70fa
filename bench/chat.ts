// Times a claimed Telegram message on the real gateway.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { startAssistantModel } from '../e2e/rig/assistant-model.ts';
import { startDeputy } from '../e2e/rig/deputy.ts';
import { startGateway } from '../e2e/rig/gateway.ts';
import { scratchDir, writeFiles } from '../e2e/rig/repository.ts';
import { startTelegram, USERS } from '../e2e/rig/telegram.ts';
import { median, ms, report } from './rig/measure.ts';

const ROUNDS = 7;
/** OpenClaw spaces a chat's messages by about a second, which is no part of what is measured. */
const QUIET_MS = 2500;

/** A second plugin, which only notes when the gateway hands a message to plugins. That is its delivery time. */
function writeProbe(): { folder: string; lastDeliveryAt(): number } {
  const folder = scratchDir();
  const stamp = join(scratchDir(), 'delivered');
  writeFiles(folder, {
    'package.json': JSON.stringify({ name: 'probe', type: 'module', openclaw: { extensions: ['./index.js'] } }),
    'openclaw.plugin.json': JSON.stringify({ id: 'probe', activation: { onStartup: true }, configSchema: {} }),
    'index.js': `import { writeFileSync } from 'node:fs';
      const note = () => writeFileSync(${JSON.stringify(stamp)}, String(Date.now()));
      export default { id: 'probe', register: (api) => api.on('reply_dispatch', note, { priority: 1000 }) };`,
  });
  return { folder, lastDeliveryAt: () => Number(readFileSync(stamp, 'utf8')) };
}

const probe = writeProbe();
const deputy = await startDeputy({ channels: ['cli', 'telegram'], peers: ['local', `telegram:${USERS.owner}`] });
const [telegram, assistant] = await Promise.all([startTelegram(), startAssistantModel()]);
const probeEntry = { enabled: true, hooks: { allowConversationAccess: true } };
const probeConfig = { plugins: { allow: ['probe'], load: { paths: [probe.folder] }, entries: { probe: probeEntry } } };
const gateway = await startGateway({
  plugin: 'built',
  config: [telegram.config, assistant.config, probeConfig],
  env: deputy.env,
});

/** Milliseconds from `since` to the agent's first model call with tools, which has been made by now. */
function firstCallAfter(since: number): number {
  const request = deputy.model.requests.find(({ at, body }) => at >= since && body.tools?.length);
  if (!request) throw new Error('The agent called no model.');
  return request.at - since;
}

async function say(text: string, answer: string): Promise<{ sentAt: number; answeredMs: number }> {
  await sleep(QUIET_MS);
  const sentAt = Date.now();
  telegram.say(text);
  await telegram.next(answer);
  return { sentAt, answeredMs: Date.now() - sentAt };
}

async function claimed(): Promise<{ acknowledged: number; firstCall: number; delivery: number }> {
  const { sentAt, answeredMs } = await say('fix the crash in src/cart/total.ts', 'shop · claude');
  await telegram.next('finished with no change');
  return { acknowledged: answeredMs, firstCall: firstCallAfter(sentAt), delivery: probe.lastDeliveryAt() - sentAt };
}

/** Claude Code with its own prompt and tools, and with no gate, sandbox or clone. */
async function bareStart(): Promise<number> {
  const startedAt = Date.now();
  const systemPrompt = { type: 'preset', preset: 'claude_code' } as const;
  const options = { cwd: deputy.project, env: deputy.env, systemPrompt };
  await Array.fromAsync(query({ prompt: 'fix the crash in src/cart/total.ts', options }));
  return firstCallAfter(startedAt);
}

async function round() {
  const assistantMs = (await say('hello', 'Assistant here.')).answeredMs;
  await deputy.cli(['runner', 'stop']);
  const cold = await claimed();
  return { assistantMs, cold, warm: await claimed(), bareMs: await bareStart() };
}

try {
  // The gateway's first turn loads much of its code.
  await round();
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await round());
  const compare = (what: string, ours, theirs, most: number): void => {
    const [a, b] = [ours, theirs].map((pick) => median(rounds.map(pick)));
    report(what, a / b, { most }, `${ms(a)} / ${ms(b)}`);
  };
  // A gateway keeps the runner up, so it is cold only for the first job, or after `deputy runner stop`.
  for (const runner of ['warm', 'cold'] as const) {
    compare(
      `Start card, ${runner} runner, times the assistant's instant answer`,
      (one) => one[runner].acknowledged,
      (one) => one.assistantMs,
      1,
    );
    compare(
      `First model call, ${runner} runner, times bare Claude Code plus the gateway's delivery`,
      (one) => one[runner].firstCall,
      (one) => one.bareMs + one[runner].delivery,
      1.4,
    );
  }
} finally {
  await gateway.stop();
  await Promise.all([deputy.close(), telegram.close(), assistant.close()]);
}
