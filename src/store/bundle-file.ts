import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { DeputyError, messageOf } from '../core/errors.ts';
import { isHostStream } from '../core/job.ts';
import type { DeputyPaths } from '../core/paths.ts';
import { sha256 } from '../evidence/chain.ts';
import { type Bundle, MAX_BUNDLE_MB } from '../evidence/format.ts';
import { replaceFile } from '../process/replace-file.ts';

const MAX_BYTES = MAX_BUNDLE_MB * 1024 * 1024;

/** Where a stream's bundle is kept. A conversation's name may hold anything, so a digest keeps the names apart. */
export function bundleFile(paths: DeputyPaths, stream: string): string {
  const plain = stream.replace(/[^\w-]+/g, '-').slice(0, 80);
  const name =
    isHostStream(stream) || stream.startsWith('digest:')
      ? `${plain}-${sha256(stream).slice(-8)}`
      : plain.replace(/^(?=\d)/, 'job-');
  return join(paths.state, 'evidence', `${name}.json`);
}

export function writeBundle(file: string, bundle: Bundle): Promise<void> {
  return replaceFile(file, `${JSON.stringify(bundle, null, 2)}\n`);
}

/** The JSON in a file, or on standard input for "-". What is too large or plainly no bundle is not read to its end. */
export async function readBundle(file: string): Promise<unknown> {
  const refuse = (cause: string): DeputyError =>
    new DeputyError('input', `${file} is not an evidence bundle: ${cause}. \`deputy evidence export JOB\` prints one.`);
  const tooLarge = new DeputyError('input', `${file} is over the limit of ${MAX_BUNDLE_MB} MB for a bundle.`);
  const utf8 = () => new TextDecoder('utf-8', { fatal: true });
  let value: object;
  try {
    if (file !== '-' && (await stat(file)).size > MAX_BYTES) throw tooLarge;
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file, { highWaterMark: 1 << 20 })) {
      if (size === 0 && !/^\s*(?:\{|$)/.test(utf8().decode(chunk.subarray(0, 256), { stream: true }))) {
        throw refuse('it is not a JSON object');
      }
      size += chunk.length;
      if (size > MAX_BYTES) throw tooLarge;
      chunks.push(chunk);
    }
    if (size === 0) throw refuse('it is empty');
    value = Object(JSON.parse(utf8().decode(Buffer.concat(chunks))));
  } catch (error) {
    if (error instanceof DeputyError) throw error;
    if (error instanceof SyntaxError) throw refuse('its JSON is damaged or cut short');
    if (error instanceof TypeError)
      throw refuse('it is not UTF-8 text (a bundle in UTF-16 must be saved again as UTF-8)');
    throw new DeputyError('input', `Cannot read ${file}: ${messageOf(error)}.`);
  }
  if (!('items' in value || 'immutability_proof' in value))
    throw refuse('it has no "items" and no "immutability_proof"');
  return value;
}
