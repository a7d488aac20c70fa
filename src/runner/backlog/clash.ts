/**
 * For items that fail together: the first one that makes those before it fail, and the earliest of those that it
 * fails with, or null if it fails alone. It asks about twice the logarithm of their number.
 */
export async function findClash<T>(
  items: T[],
  passes: (some: T[]) => Promise<boolean>,
): Promise<{ later: T; earlier: T | null }> {
  const at = (await leastFailing(1, items.length, (count) => passes(items.slice(0, count)))) - 1;
  const later = items[at] as T;
  const count = await leastFailing(0, at, (before) => passes([...items.slice(0, before), later]));
  return { later, earlier: items[count - 1] ?? null };
}

/** `most` is known to fail. */
async function leastFailing(least: number, most: number, passes: (count: number) => Promise<boolean>): Promise<number> {
  if (least === most) return most;
  const middle = Math.floor((least + most) / 2);
  return (await passes(middle)) ? leastFailing(middle + 1, most, passes) : leastFailing(least, middle, passes);
}
