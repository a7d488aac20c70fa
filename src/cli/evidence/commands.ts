import type { Command } from 'commander';
import { type JsonOption, print, type Terminal, table } from '../terminal.ts';
import type { EvaluateOptions } from './evaluate.ts';
import type { VerifyOptions } from './verify.ts';

export function addEvidenceCommands(program: Command, terminal: Terminal): void {
  const { paths } = terminal.client;
  const evidence = program.command('evidence').description('export and check signed records of what happened');

  evidence
    .command('list')
    .description('the jobs, conversations and audits that have evidence')
    .action(async (options: JsonOption) => {
      const streams = await terminal.call('evidence.list', {});
      const rows = streams.map(({ name, entries, at }) => [name, `${entries} entries`, at]);
      print(options, streams, table(rows) || 'No evidence yet.');
    });

  evidence
    .command('export <job>')
    .description('print the signed bundle of a job, or of anything else in the list')
    .option('--all', "add what followed the job's end: merge, pull request, undo")
    .action(async (job: string, { all }: { all?: boolean }) =>
      print({ json: true }, await terminal.call('evidence.export', { job, all }), ''),
    );

  evidence
    .command('key')
    .description("print this installation's public key")
    .action(async (options: JsonOption) => {
      const { signingKey } = await import('../../store/signing-key.ts');
      const { keyId, publicPem } = await import('../../evidence/bundle.ts');
      const key = signingKey(paths);
      print(options, { id: keyId(key), pem: publicPem(key) }, publicPem(key).trim());
    });

  evidence
    .command('verify <file>')
    .description('check a bundle offline; "-" reads standard input')
    .option('--key <pem>', "the signer's public key; by default this installation's")
    .option('--repo <dir>', "also compare a job's branch, or an audit's citations, with this folder")
    .option('--ref <ref>', "with --repo: the commit to compare in place of the job's branch, such as HEAD")
    .option('--chain-only', 'accept a bundle that is unsigned, or signed by an unknown key')
    .action(async (file: string, options: VerifyOptions) =>
      (await import('./verify.ts')).verifyFile(paths, file, options),
    );

  evidence
    .command('evaluate <file>')
    .description('grade a bundle: hard failures first, then five scores from the council')
    .option('--key <pem>', "the signer's public key; by default this installation's")
    .option('--repo <dir>', 'also look for the cited files in this folder')
    .action(async (file: string, options: EvaluateOptions) =>
      (await import('./evaluate.ts')).evaluateFile(paths, file, options),
    );
}
