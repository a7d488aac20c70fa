import { z } from 'zod';
import { overseesAll } from '../../core/access.ts';
import { SEVERITIES, STRATEGIES } from '../../core/audit.ts';
import { DeputyError } from '../../core/errors.ts';
import { operation } from './operation.ts';

const name = z
  .string()
  .trim()
  .max(4096)
  .regex(/^[^\0]*$/);
const path = name.optional().describe('A folder or file inside a project. By default, the whole project.');
const project = name.optional().describe("A project's name, which a relative path then starts from.");
const globs = z.array(name.min(1)).max(100).default([]);

export const auditing = {
  'audit.security': operation({
    tool: 'rlm_security_audit',
    description:
      'Check claims about a codebase by searching it: by default, no SQL or shell built from strings, no secrets, no eval. Returns each claim with its citations, and signed evidence.',
    access: 'member',
    input: z.object({
      target_path: path,
      project,
      claims_manifest: name.optional().describe('A YAML file of claims, in place of the default ones.'),
      scope: globs.describe('Only these folders or globs, such as "src" or "*.py".'),
      exclude: globs.describe('Not these.'),
      severity_threshold: z.enum(SEVERITIES).default('medium').describe('Milder failures leave the verdict alone.'),
    }),
    handle: (request, call) => call.runner.audits.security(request, call),
  }),

  'audit.self': operation({
    tool: 'rlm_introspect',
    description:
      "Test Deputy's own governance: the gate's hook, the log, the key, the configuration and the policy. A critical failure blocks actions from L2 up.",
    access: 'member',
    input: z.object({ force_refresh: z.boolean().optional().describe('It has no effect: every call tests afresh.') }),
    async handle(_, call) {
      await call.runner.host.takeSpool();
      return call.runner.audits.introspect(call);
    },
  }),

  'audit.accept': operation({
    description: 'Take the present policy, and any damage to the log, as what later tests compare with.',
    access: 'person',
    input: z.object({}),
    handle(_, { runner, caller }) {
      if (overseesAll(runner.settings.current().config, caller)) return runner.audits.accept(caller);
      throw new DeputyError('refused', "Only the terminal's user or an approver can accept a change of policy.");
    },
  }),

  'audit.read': operation({
    tool: 'rlm_read',
    description:
      'Answer a question about a tree of files too large to read whole. Returns the answer, its citations, how much was read, and signed evidence.',
    access: 'member',
    input: z.object({
      path,
      project,
      query: z.string().trim().min(1).max(2000).describe('The question. Put exact names or phrases in double quotes.'),
      strategy: z
        .enum(['auto', ...STRATEGIES])
        .default('auto')
        .describe('"needle" finds a fact, "trace" follows calls, "global" gives an overview.'),
      max_sub_calls: z
        .int()
        .min(0)
        .max(1000)
        .default(50)
        .describe('The most calls to a model. With 0, it only searches.'),
    }),
    handle: (request, call) => call.runner.audits.read(request, call),
  }),
};
