import { z } from 'zod';
import { DeputyError } from '../../core/errors.ts';
import { explainIssues } from '../../core/schema-issues.ts';
import { readJsonFile } from '../../store/config-file.ts';

const list = z.array(z.union([z.string(), z.int().transform(String)])).optional();

const knownSchema = z.object({
  channels: list,
  peers: list,
  projectRoots: list,
  envAllowlist: list,
  enforcement_mode: z.enum(['enforce', 'audit', 'disabled']).optional(),
  council_endpoint: z.string().optional(),
  discord_approval_target: z.string().optional(),
});

/** GuardSpine's settings stand alone, or under its plugin's entry in openclaw.json. */
const nestedSchema = z.object({
  plugins: z.object({ entries: z.object({ guardspine: z.object({ config: z.looseObject({}) }) }) }),
});

/** Changes to config.json: entries to add to its lists, and values to set by their dotted path. */
export interface Changes {
  add: Partial<Record<'channels' | 'peers' | 'projectRoots' | 'envAllowlist' | 'approvers', string[]>>;
  set: Record<string, unknown>;
}

/** What openclawgsd's delegation.json, or GuardSpine's settings, mean for Deputy. */
export function takeOver(file: string): Changes {
  const whole = readJsonFile(file);
  const own = nestedSchema.safeParse(whole).data?.plugins.entries.guardspine.config ?? whole;
  const parsed = knownSchema.safeParse(own, { reportInput: true });
  if (!parsed.success) throw new DeputyError('input', `${file}: ${explainIssues(parsed.error, knownSchema)}`);
  if (Object.keys(parsed.data).length === 0) {
    const keys = Object.keys(knownSchema.shape).join(', ');
    throw new DeputyError('input', `${file} has nothing to take over. Deputy looks for: ${keys}.`);
  }

  const { enforcement_mode: mode, council_endpoint: endpoint, discord_approval_target: target, ...lists } = parsed.data;
  const to = target?.replace(/^(?=\d+$)/, 'user:');
  const approver = to?.match(/^user:(\d+)$/)?.[1];
  return {
    add: { ...lists, ...(approver && { approvers: [`discord:${approver}`] }) },
    set: {
      ...(mode && { 'gate.host': mode }),
      ...(endpoint && { 'gate.council.endpoint': endpoint }),
      ...(to && { 'gate.approvalTarget': { channel: 'discord', to } }),
    },
  };
}
