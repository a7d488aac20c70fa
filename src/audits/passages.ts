import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MAX_TERMS } from './question.ts';
import { Shortlist } from './shortlist.ts';
import { isCitable, type Tree } from './tree.ts';

/** Lines of one file that are worth reading. */
export interface Passage {
  file: string;
  from: number;
  to: number;
  /** The line that made it so. */
  line: number;
}

/** Matches that lie close together. `mask` has a bit for each term among them, and `DEFINES`. */
type Cluster = { file: string; first: number; last: number; hits: number; mask: number };

const DEFINES = 1 << MAX_TERMS;
const CLUSTER_LINES = 20;
const LINES_BEFORE = 5;
const LINES_AFTER = 20;
const KEPT = 100;
const DEFINITION = '(?:function|class|const|def|fn|func|type|interface|struct) ';

/**
 * The passages with the rarest terms, best first, from one pass of ripgrep. Which terms are rare is known only at the
 * end, so a fixed number is kept for each combination of them, and memory does not grow with the tree.
 */
export async function searchPassages(tree: Tree, terms: string[]): Promise<{ passages: Passage[]; matches: number }> {
  const bits = new Map(terms.map((term, index) => [term, 1 << index]));
  const masks = new Map<string, number>();
  const lists = new Map<number, { seen: number; list: Shortlist<Cluster> }>();
  let cluster: Cluster | undefined;
  let matches = 0;

  const maskOf = (text: string): number => {
    const lower = text.toLowerCase();
    const inside = [...bits].reduce((mask, [term, bit]) => (lower.includes(term) ? mask | bit : mask), 0);
    const mask = bits.has(lower) ? inside : inside | DEFINES;
    masks.set(text, mask);
    return mask;
  };
  const close = (): void => {
    if (!cluster) return;
    const kept = lists.get(cluster.mask) ?? { seen: 0, list: new Shortlist(KEPT, densestFirst) };
    if (kept.seen++ === 0) lists.set(cluster.mask, kept);
    kept.list.add(cluster);
  };
  const anyTerm = terms.toSorted((a, b) => b.length - a.length).map(literal);
  const patterns = [`(?:${DEFINITION})?(?:${anyTerm.join('|')})`];
  await tree.eachMatch({ patterns, globs: tree.globs([], []), flags: ['--only-matching'] }, (file, line, text) => {
    matches++;
    if (cluster?.file !== file || line > cluster.first + CLUSTER_LINES) {
      close();
      cluster = { file, first: line, last: line, hits: 0, mask: 0 };
    }
    cluster.last = line;
    cluster.hits++;
    cluster.mask |= masks.get(text) ?? maskOf(text);
  });
  close();

  const having = (bit: number): number =>
    [...lists].reduce((sum, [mask, { seen }]) => sum + (mask & bit ? seen : 0), 0);
  const weights = [...bits].map(([term, bit]) => ({ term, bit, weight: 1 / Math.log2(2 + having(bit)) }));
  const score = ({ file, mask }: Cluster): number =>
    weights.reduce(
      (sum, { term, bit, weight }) =>
        sum + weight * ((mask & bit ? 1 : 0) + (file.toLowerCase().includes(term) ? 0.5 : 0)),
      0,
    ) * (mask & DEFINES ? 1.5 : 1);
  const passages = [...lists.values()]
    .flatMap(({ list }) => list.best().map((one) => ({ ...one, score: score(one) })))
    .sort((a, b) => b.score - a.score || densestFirst(a, b))
    .slice(0, KEPT)
    .map(({ file, first, last }) => ({
      file,
      line: first,
      from: Math.max(1, first - LINES_BEFORE),
      to: last + LINES_AFTER,
    }));
  return { passages, matches };
}

export interface Survey {
  files: number;
  bytes: number;
  /** For an overview: guides and manifests near the top first, then from every folder in turn. */
  tour: { file: string; size: number }[];
}

const TOURED = 5000;
const GUIDE =
  /^(?:[^/]+\/)?(?:readme|architecture|design|overview)[^/]*$|^(?:package\.json|pyproject\.toml|go\.mod|cargo\.toml)$/i;
const GENERATED = /(?:[.-]lock(?:\.json|\.yaml)?|\.min\.\w+|\.map|\.svg|\.sum)$/;

export async function surveyTree(tree: Tree): Promise<Survey> {
  const found = { files: 0, bytes: 0 };
  const inFolder = new Map<string, number>();
  type Stop = { file: string; size: number; turn: number };
  const tour = new Shortlist<Stop>(TOURED, (a, b) => a.turn - b.turn || a.file.length - b.file.length || byName(a, b));
  await tree.eachFile(tree.globs([], []), (file) => {
    const size = statSync(join(tree.root, file), { throwIfNoEntry: false })?.size ?? 0;
    const turn = inFolder.get(dirname(file)) ?? 0;
    inFolder.set(dirname(file), turn + 1);
    found.files++;
    found.bytes += size;
    if (size > 0 && isCitable(file)) {
      tour.add({ file, size, turn: GUIDE.test(file) ? -1 : GENERATED.test(file) ? Number.MAX_SAFE_INTEGER : turn });
    }
  });
  return { ...found, tour: tour.best() };
}

function densestFirst(a: Cluster, b: Cluster): number {
  return b.hits - a.hits || byName(a, b) || a.first - b.first;
}

function byName(a: { file: string }, b: { file: string }): number {
  return a.file === b.file ? 0 : a.file < b.file ? -1 : 1;
}

/** `RegExp.escape` writes escapes that ripgrep's engine refuses. */
function literal(text: string): string {
  return text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
}
