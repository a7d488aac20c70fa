import { z } from 'zod';
import type { PANEL_WORKFLOWS } from './panel-names.ts';

export type PanelWorkflow = (typeof PANEL_WORKFLOWS)[number];

/** People paste whole specifications and logs into these. */
export const MAX_PANEL_REQUEST_BYTES = 1024 * 1024;

export const autonomySchema = z.enum(['supervised', 'semi-autonomous', 'autonomous']);

const qualityThreshold = z
  .number()
  .min(0)
  .max(100)
  .default(75)
  .describe('The score, from 0 to 100, that the work must reach.');

/** What each takes besides its request. Tools, the terminal and chat all go by these. */
export const PANEL_OPTIONS = {
  discover: z.object({}),
  define: z.object({}),
  develop: z.object({ quality_threshold: qualityThreshold }),
  deliver: z.object({}),
  embrace: z.object({
    autonomy: autonomySchema
      .optional()
      .describe(
        'When to ask the user: supervised, after each phase; semi-autonomous, after one that failed or warned; ' +
          'autonomous, never. Leave it out unless the user chose. It never loosens the gate.',
      ),
    quality_threshold: qualityThreshold,
  }),
  debate: z.object({
    rounds: z.int().min(1).max(10).default(1).describe('How often each seat speaks.'),
    style: z.enum(['quick', 'thorough', 'adversarial', 'collaborative']).default('quick'),
    mode: z
      .enum(['cross-critique', 'blinded'])
      .default('cross-critique')
      .describe("In blinded mode no seat ever sees another's answer."),
  }),
  review: z.object({
    fix: z
      .boolean()
      .default(false)
      .describe('For a job: send confirmed findings back to its agent, then check again. Set it for "double-check".'),
    reviewer: z.string().min(1).optional().describe('An agent that must take part, such as "codex".'),
  }),
  security: z.object({}),
} satisfies Record<PanelWorkflow, z.ZodObject>;

/** What a workflow looks at: a file or folder of the project, the owner's uncommitted changes, or the job's own work. */
export type Subject = { kind: 'paths'; paths: string[] } | { kind: 'uncommitted' } | { kind: 'job' };

/** What Deputy itself saw of a panel's work. */
export interface PanelResult {
  /** Who answered, counts and scores, one line each. */
  facts: string[];
  /** The saved files, the Markdown document first. */
  documents: string[];
  /** Why the work falls short of what was asked. The job then does not count as a success. */
  shortfall?: string;
  /** The workflow that found it so. */
  judge: string;
}
