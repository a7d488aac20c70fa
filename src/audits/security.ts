import type { Claim } from '../core/audit.ts';
import { DeputyError } from '../core/errors.ts';
import { count } from '../core/text.ts';
import type { StatedClaim } from './manifest.ts';
import { Shortlist } from './shortlist.ts';
import { isCitable, type Tree } from './tree.ts';

export interface AuditScope {
  scope: string[];
  exclude: string[];
  /** From the tree's root. Its own patterns prove nothing, so it is left out. */
  manifest?: string;
}

type Hit = { file: string; line: number; text: string };

const CITED = 10;
/** With `--text`, a stray NUL hides nothing. The engine changes to PCRE2 for a pattern that looks around. */
const FLAGS = ['--text', '--crlf', '--engine=auto'];

/** Searches for each claim. It throws, rather than pass a claim, wherever the search could not have found anything. */
export function checkClaims(tree: Tree, claims: StatedClaim[], scope: AuditScope): Promise<Claim[]> {
  const readable = new Map<string, boolean>();
  const mayRead = (file: string): boolean => {
    if (!readable.has(file)) readable.set(file, tree.mayRead(file));
    return readable.get(file) === true;
  };
  return Array.fromAsync(claims, (claim) =>
    checkClaim(tree, claim, scope, mayRead).catch((error) => {
      if (!(error instanceof DeputyError && error.code === 'input')) throw error;
      throw new DeputyError('input', `Claim ${claim.id}: ${error.message}`);
    }),
  );
}

async function checkClaim(
  tree: Tree,
  { id, text, severity, expect, patterns, quote, ...own }: StatedClaim,
  audit: AuditScope,
  mayRead: (file: string) => boolean,
): Promise<Claim> {
  const scope = own.scope ?? audit.scope;
  const exclude = [...audit.exclude, ...own.exclude];
  const globs = tree.globs(scope, exclude);
  const counts = (file: string): boolean => file !== audit.manifest && mayRead(file);
  // A misspelled part of the scope would otherwise go unnoticed beside the others.
  for (const part of scope.length > 1 ? scope : []) await survey(tree, tree.globs([part], []), audit, mayRead);
  const { files, withheld } = await survey(tree, globs, audit, mayRead);

  let matches = 0;
  const first = new Shortlist<Hit>(CITED, (a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
  await tree.eachMatch({ patterns, globs, flags: FLAGS }, (file, line, text) => {
    if (!counts(file)) return;
    matches++;
    first.add({ file, line, text });
  });
  const citations = await Array.fromAsync(first.best(), (hit) =>
    tree.cite(hit.file, hit.line, quote ? hit.text : undefined),
  );
  const status = (matches === 0) === (expect === 'zero_matches') ? 'pass' : 'fail';
  const skipped = withheld > 0 ? ` Not searched, because the gate protects them: ${count(withheld, 'file')}.` : '';
  const rationale = `${count(matches, 'matching line')} in a search of ${count(files, 'file')}.${skipped}`;
  const search = { patterns, globs, files, withheld, matches };
  return { id, text, severity, status, rationale, expect, search, citations };
}

async function survey(
  tree: Tree,
  globs: string[],
  { manifest }: AuditScope,
  mayRead: (file: string) => boolean,
): Promise<{ files: number; withheld: number }> {
  const found = { files: 0, withheld: 0 };
  let odd: string | undefined;
  await tree.eachFile(globs, (file) => {
    if (!isCitable(file)) odd = file;
    else if (file !== manifest) found[mayRead(file) ? 'files' : 'withheld']++;
  });
  if (odd) throw new DeputyError('input', `The name ${JSON.stringify(odd)} cannot be cited. Rename or exclude it.`);
  if (found.files > 0) return found;
  const fix = 'Check the path, the scope, the exclusions and .gitignore.';
  throw new DeputyError('input', `No file to search in ${tree.root} matches ${globs.join(' ')}. ${fix}`);
}
