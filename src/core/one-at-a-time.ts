export type Queue = <T>(work: () => Promise<T>, options?: { urgent?: boolean }) => Promise<T>;

/** Each piece of work starts when the one before it has ended, well or badly. `urgent` work goes next. */
export function oneAtATime(): Queue {
  const waiting: (() => void)[] = [];
  let isBusy = false;
  return async (work, { urgent = false } = {}) => {
    if (isBusy) await new Promise<void>((go) => (urgent ? waiting.unshift(go) : waiting.push(go)));
    isBusy = true;
    try {
      return await work();
    } finally {
      isBusy = waiting.length > 0;
      waiting.shift()?.();
    }
  };
}
