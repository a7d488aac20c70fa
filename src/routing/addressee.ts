const ADDRESSED = [
  /^(?:(?:please|pls|can you|could you),? )*(?:have|let|ask|tell|get) ([\w-]+) /,
  /^@?([\w-]+) ?[:,：，] ?/,
  /^(?:请|麻烦)?(?:让|叫|交给) ?([a-z\d-]+)/,
];

/** The agent that a task opens by addressing. "Use Gemini to caption uploads" addresses none: it may describe a feature. */
export function addressee(task: string, agents: string[]): string | undefined {
  const opening = task.trimStart().slice(0, 100).toLowerCase().replace(/\s+/g, ' ');
  return ADDRESSED.map((pattern) => pattern.exec(opening)?.[1]).find((name) => name && agents.includes(name));
}
