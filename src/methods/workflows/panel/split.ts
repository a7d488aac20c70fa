import { posix } from 'node:path';
import { z } from 'zod';
import { isInside } from '../../../core/paths.ts';
import { readPrompt } from '../../../process/prompt.ts';
import { type Panel, quoted } from './panel.ts';
import { json, prose } from './readers.ts';

const MAX_PARTS = 4;

const partSchema = z.object({
  task: z.string().min(1),
  paths: z.array(z.string().transform((path) => posix.normalize(path))).min(1),
});

type Part = z.output<typeof partSchema>;

export interface Groundwork {
  /** For the job's own agent, which finishes the work. */
  prompt: string;
  /** Every agent that writes code. */
  authors: string[];
  facts: string[];
}

/** Where the work divides into parts with no file in common, seats write those side by side, each held to its own. */
export async function splitWork(panel: Panel, request: string): Promise<Groundwork> {
  const { author, ready } = panel.lineup;
  const { words } = panel;
  const planPrompt = readPrompt('seats/split', { request, most: `${MAX_PARTS}` });
  const plan = await panel.askOne(
    'develop/split',
    'planner',
    [author],
    planPrompt,
    json(z.object({ parts: z.array(partSchema) })),
  );
  const parts = plan.answers[0]?.value.parts ?? [];
  if (!divides(parts)) return { prompt: request, authors: [author], facts: [words.builtBy(author)] };

  // One agent is kept out of it where there are several, so that it can grade the work.
  const builders = [author, ...ready.filter((agent) => agent !== author).slice(1)].slice(0, parts.length);
  const byRole = new Map(parts.map((part, index) => [`part ${index + 1}`, part]));
  const round = await panel.ask(
    'develop/parts',
    panel.members([...byRole.keys()], builders),
    ({ role }) => {
      const { task = '', paths = [] } = byRole.get(role) ?? {};
      return { prompt: readPrompt('seats/part', { request, task, paths: paths.join(', ') }), writesOnly: paths };
    },
    prose,
  );
  const listed = [...byRole].map(([role, { task, paths }]) => `- ${role} (${paths.join(', ')}): ${task}`).join('\n');
  return {
    prompt: readPrompt('seats/join', { request, parts: listed, answers: quoted(round.answers) }),
    authors: builders,
    facts: [words.split(parts.length, author), ...panel.attendance(round)],
  };
}

function divides(parts: Part[]): boolean {
  const owned = parts.flatMap(({ paths }, owner) => paths.map((path) => ({ path, owner })));
  const isInProject = (path: string): boolean => !/^(?:[/~]|(?:\.\.?|\.git)(?:\/|$))/i.test(path);
  const isShared = ({ path, owner }: (typeof owned)[number]): boolean =>
    owned.some((other) => other.owner !== owner && isInside(path.toLowerCase(), other.path.toLowerCase()));
  return parts.length > 1 && parts.length <= MAX_PARTS && owned.every((one) => isInProject(one.path) && !isShared(one));
}
