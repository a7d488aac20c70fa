import type { ChangedFile } from './change.ts';
import { type Source, sourcesOf, titlesOf } from './outline.ts';
import { isWholeFile, SEPARATOR, type Test, type Tests } from './reports/tests.ts';

/** How the result's tests descend from the base's. All are ids. */
export interface Lineage {
  /** What each old test has become; one that is gone has no entry. */
  heirs: Map<string, string>;
  /** Tests that are new, or whose text has changed. */
  touched: Set<string>;
  /** The changed file in which each old test was written. */
  homes: Map<string, string>;
}

type Likeness = (test: Test, source: Source | undefined) => string | undefined;

export function lineageOf(before: Tests, after: Tests, files: ChangedFile[]): Lineage {
  const [oldSources, newSources] = [sourcesOf(before, files, 'before'), sourcesOf(after, files, 'after')];
  const heirs = new Map(before.keys().flatMap((id) => (after.has(id) ? [[id, id] as const] : [])));
  const arrivals = new Set(after.keys().filter((id) => !before.has(id)));
  const changed = new Set(files.map(({ path }) => path));
  const ownTitle = (test: Test): string => test.name.split(SEPARATOR).at(-1) ?? '';

  const likenesses: Likeness[] = [
    // It has moved, to another file or suite.
    (test) => (isWholeFile(test) ? undefined : test.name),
    (test, source) => (source?.title === titlesOf(test).at(-1) ? ownTitle(test) : undefined),
    (test) => (isWholeFile(test) ? textOf(test.file, files) : undefined),
    // It has another title. What follows its text may be new, so only the start of that counts.
    (_, source) => source?.body.slice(0, 60) || undefined,
    // Its name is made as it runs, from a time or from the code's own words.
    (test, source) =>
      source || changed.has(test.file) ? undefined : `${test.file}\n${test.name.split(SEPARATOR).slice(0, -1)}`,
    (test, source) => (source && source.title !== ownTitle(test) ? `${source.path}\n${source.title}` : undefined),
  ];
  for (const likeness of likenesses) {
    const lost = [...before].filter(([id]) => !heirs.has(id));
    if (lost.length === 0) break;
    const free = Map.groupBy(arrivals, (id) => likeness(after.get(id) as Test, newSources.get(id)));
    free.delete(undefined);
    for (const [id, test] of lost) {
      const heir = free.get(likeness(test, oldSources.get(id)))?.pop();
      if (heir) heirs.set(id, heir);
      if (heir) arrivals.delete(heir);
    }
  }

  const edited = heirs.entries().filter(([id, heir]) => oldSources.get(id)?.body !== newSources.get(heir)?.body);
  const rewrittenScripts = after.entries().filter(([, test]) => isWholeFile(test) && changed.has(test.file));
  return {
    heirs,
    touched: new Set([...arrivals, ...edited.map(([, heir]) => heir), ...rewrittenScripts.map(([id]) => id)]),
    homes: new Map(oldSources.entries().map(([id, { path }]) => [id, path])),
  };
}

function textOf(path: string, files: ChangedFile[]): string | undefined {
  const file = files.find((one) => one.path === path);
  return file?.after ?? file?.before;
}
