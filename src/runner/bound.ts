/** The same functions, each without its first parameter. */
export type Bound<Functions> = {
  [Name in keyof Functions]: Functions[Name] extends (first: never, ...rest: infer Rest) => infer Result
    ? (...rest: Rest) => Result
    : never;
};

/** Gives each function what it needs, so that a caller need not import it, nor all that it imports. */
export function bound<Needs, Functions extends Record<string, (needs: Needs, ...rest: never) => unknown>>(
  functions: Functions,
  needs: Needs,
): Bound<Functions> {
  const entries = Object.entries(functions).map(([name, one]) => [name, (...rest: never) => one(needs, ...rest)]);
  return Object.fromEntries(entries);
}
