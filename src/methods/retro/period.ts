import { midnight } from '../../core/calendar.ts';
import { DeputyError } from '../../core/errors.ts';

/** From `since` up to, but not including, `until`, in epoch milliseconds. */
export interface Period {
  since: number;
  until: number;
}

export const MAX_DAYS = 366;
const HOUR_MS = 3_600_000;
const DAYS_IN = { h: 1 / 24, d: 1, w: 7 };

/** "7d" is today and the six days before it, from local midnight. The earlier period ends where that begins. */
export function periodsOf(window: string, now: Date): { current: Period; earlier: Period } {
  const [, digits, letter] = /^(\d+) ?(h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)$/.exec(window.trim().toLowerCase()) ?? [];
  const unit = letter?.[0] as keyof typeof DAYS_IN | undefined;
  const days = unit ? Number(digits) * DAYS_IN[unit] : 0;
  if (days <= 0 || days > MAX_DAYS) {
    const given = JSON.stringify(window.slice(0, 40));
    throw new DeputyError('input', `${given} is no window. Write it as 24h, 7d or 2w, up to ${MAX_DAYS} days.`);
  }
  const back = (periods: number): number =>
    unit === 'h' ? now.getTime() - periods * Number(digits) * HOUR_MS : midnight(now, 1 - periods * days);
  return { current: { since: back(1), until: now.getTime() + 1 }, earlier: { since: back(2), until: back(1) } };
}

/** Days in a row with a commit, up to today; or up to yesterday, since today is not over. */
export function streak(times: number[], now: Date): number {
  const days = new Set(times.map((at) => midnight(new Date(at))));
  const last = days.has(midnight(now)) ? 0 : -1;
  let length = 0;
  while (days.has(midnight(now, last - length))) length++;
  return length;
}
