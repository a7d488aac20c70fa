import { compareBranch } from '../../audits/branch.ts';
import { compareCitations, isAudit } from '../../audits/citations.ts';
import { DeputyError } from '../../core/errors.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import type { Bundle } from '../../evidence/format.ts';
import { verifyBundle } from '../../evidence/verify.ts';
import { readBundle } from '../../store/bundle-file.ts';
import { trustedKey } from '../../store/signing-key.ts';
import { type JsonOption, print } from '../terminal.ts';

export interface VerifyOptions extends JsonOption {
  key?: string;
  repo?: string;
  ref?: string;
  chainOnly?: boolean;
}

export async function verifyFile(paths: DeputyPaths, file: string, options: VerifyOptions): Promise<void> {
  const { repo, ref } = options;
  if (ref !== undefined && repo === undefined) throw new DeputyError('input', '--ref needs --repo.');
  const key = trustedKey(paths, options.key);
  const bundle = (await readBundle(file)) as Bundle;
  const verification = verifyBundle(bundle, key);
  const { status, intact, entries, rootHash, keyId } = verification;
  const accepted = status === 'verified' || (intact && options.chainOnly === true);
  const compare = accepted && isAudit(bundle) ? compareCitations : compareBranch;
  const compared = accepted && repo !== undefined ? await compare(bundle, repo, ref) : null;
  const mismatch = compared && 'problem' in compared ? compared.problem : null;
  const confirmed = compared && 'confirmed' in compared ? compared.confirmed : null;
  const ok = accepted && !mismatch;
  const problem = mismatch ?? verification.problem;

  const lines = [
    problem ? `${ok ? 'Chain only' : 'Not verified'}. ${problem}` : `Verified. Signed by key ${keyId}.`,
    ...(intact ? [`${entries} ${entries === 1 ? 'entry' : 'entries'}, root hash ${rootHash}`] : []),
    ...(confirmed ? [confirmed] : []),
  ];
  print(
    options,
    { ok, ...verification, ...(mismatch && { status: 'mismatch' }), problem, confirmed },
    lines.join('\n'),
  );
  process.exitCode = ok ? 0 : 1;
}
