// An agent that speaks ACP and calls no model. Its task says what to do: "wait 500" (ms), "emit 200" (MB),
// "write NAME" and "fail now".
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const CHUNK = 'The quick brown fox jumps over the lazy dog, again and again.  \n'.repeat(1024);

async function send(message: object): Promise<void> {
  if (!process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)) await once(process.stdout, 'drain');
}

async function work(task: string): Promise<object> {
  const amount = (verb: string): number => Number(new RegExp(`${verb} (\\d+)`).exec(task)?.[1] ?? 0);
  await sleep(amount('wait'));
  if (task.includes('fail now')) return { stopReason: 'refusal' };
  for (let chunk = 0; chunk * CHUNK.length < amount('emit') * 2 ** 20; chunk++) {
    const content = { type: 'text', text: CHUNK };
    const output = {
      sessionUpdate: 'tool_call',
      toolCallId: `${chunk}`,
      title: 'Think',
      kind: 'think',
      status: 'completed',
    };
    // The first half as one long message, the rest as many tools' output.
    const isMessage = chunk * CHUNK.length < amount('emit') * 2 ** 19;
    const update = isMessage
      ? { sessionUpdate: 'agent_message_chunk', content }
      : { ...output, content: [{ type: 'content', content }] };
    await send({ method: 'session/update', params: { sessionId: 'light', update } });
  }
  writeFileSync(/write ([\w-]+)/.exec(task)?.[1] ?? 'done.txt', task);
  return { stopReason: 'end_turn' };
}

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (method === 'initialize') await send({ id, result: { protocolVersion: params.protocolVersion } });
  if (method === 'session/new') await send({ id, result: { sessionId: 'light' } });
  if (method === 'session/prompt') await send({ id, result: await work(params.prompt.at(-1).text) });
}
