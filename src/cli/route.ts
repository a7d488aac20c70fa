import { z } from 'zod';
import type { DeputyPaths } from '../core/paths.ts';
import { route } from '../routing/route.ts';
import { routingFor } from '../runner/projects.ts';
import { readConfigOrDefaults } from '../store/config-file.ts';
import { assertOneSource, mapJsonLines, printJsonLines } from './json-lines.ts';
import { type JsonOption, print, textOf } from './terminal.ts';

export async function routeMessages(
  paths: DeputyPaths,
  parts: string[],
  options: JsonOption & { jsonl?: string },
): Promise<void> {
  assertOneSource(parts, options.jsonl, 'a message');
  const routing = routingFor(readConfigOrDefaults(paths.config));
  if (options.jsonl) {
    const rowSchema = z.object({ message: z.string() });
    return printJsonLines(await mapJsonLines(options.jsonl, rowSchema, ({ message }) => route(message, routing)));
  }
  const routed = route(await textOf(parts), routing);
  print(options, routed, `${routed.route} (score ${routed.score}, threshold ${routing.threshold}): ${routed.reason}`);
}
