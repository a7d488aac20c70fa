import { z } from 'zod';

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

export const timeZoneSchema = z.string().refine(isTimeZone, 'it is no time zone. Write one such as "Europe/Berlin".');
