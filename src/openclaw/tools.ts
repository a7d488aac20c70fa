import { z } from 'zod';
import { summaryOf } from '../cards/summary.ts';
import type { Client } from '../client/client.ts';
import { messageOf } from '../core/errors.ts';
import type { Caller, JobView } from '../core/job.ts';
import { head, tail } from '../core/text.ts';
import type { Operation } from '../runner/operations/operation.ts';
import { type InputOf, OPERATIONS, type OperationName } from '../runner/operations/table.ts';
import type { PluginApi } from './api.ts';
import { toolCaller } from './caller.ts';
import { startedCard } from './commands.ts';
import type { Messenger } from './messenger.ts';

const MAX_TEXT = 12_000;
const MAX_ITEMS = 20;
const MAX_RESULT = 30_000;

/** Gives the assistant each operation that has a tool's name. */
export function registerTools(api: PluginApi, client: Client, messenger: Pick<Messenger, 'answer'>): void {
  async function delegate(input: InputOf<'start'>, caller: Caller): Promise<unknown> {
    const started = await client.call('start', input, caller);
    // Not awaited: a chat that is slow or down must not hold up the assistant.
    if (caller.chat) void tell(caller, started).catch((error) => api.logger.warn(messageOf(error)));
    const told = caller.chat ? 'The user has been sent a card that says so.' : 'Tell the user.';
    if ('choices' in started) {
      const next = `Nothing has started, because the project is not clear. ${told} They answer with its name.`;
      return { next, projects: started.choices.map(({ name }) => name) };
    }
    const { id, project, method, branch, status } = started.job;
    return {
      next: `Job #${id} has started. ${told} Do not wait for it.`,
      id,
      project: project.name,
      method,
      branch,
      status,
    };
  }

  async function tell(caller: Caller, started: Parameters<typeof startedCard>[0]): Promise<void> {
    const { language } = 'job' in started ? started.job : await client.call('heard', { text: '', typed: true }, caller);
    await messenger.answer(caller, [startedCard(started, language)]);
  }

  for (const [name, { tool, description, input }] of Object.entries(OPERATIONS) as [OperationName, Operation][]) {
    if (!tool) continue;
    const { $schema: _, ...parameters } = z.toJSONSchema(input, { io: 'input' });
    const run = (given: unknown, caller: Caller): Promise<unknown> =>
      name === 'start' ? delegate(given as InputOf<'start'>, caller) : client.call(name, given as never, caller);
    api.registerTool(
      (context) => ({
        name: tool,
        label: tool,
        description,
        parameters,
        catalogMode: 'direct-only',
        async execute(_callId, given) {
          const text = compact(await run(given, toolCaller(context)));
          return { content: [{ type: 'text', text }], details: {} };
        },
      }),
      { name: tool },
    );
  }
}

/** JSON that a model can afford to read: jobs as their summaries, and long lists and texts cut. */
function compact(result: unknown): string {
  const json = JSON.stringify(result, (key, value: unknown) => {
    if (isJob(value)) return summaryOf(value);
    // What matters in a log is its end.
    if (typeof value === 'string') return (key === 'text' ? tail : head)(value, MAX_TEXT);
    if (!Array.isArray(value) || value.length <= MAX_ITEMS) return value;
    return [...value.slice(0, MAX_ITEMS), `and ${value.length - MAX_ITEMS} more`];
  });
  return head(json, MAX_RESULT);
}

function isJob(value: unknown): value is JobView {
  return value instanceof Object && 'requester' in value && 'filesChanged' in value;
}
