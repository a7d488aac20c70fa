/** By the calendar, so that a change of clocks shifts nothing. */
export function midnight(day: Date, daysLater = 0): number {
  return new Date(day.getFullYear(), day.getMonth(), day.getDate() + daysLater).getTime();
}

/** "2026-01-31", in this machine's time zone. */
export function localDate(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
