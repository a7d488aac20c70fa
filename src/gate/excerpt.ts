import { head } from '../core/text.ts';
import type { Redactor } from '../evidence/redact.ts';

/** Longer than any secret that we know how to recognise. */
const MARGIN = 8000;

/** The start of a text, for the log. A cut could leave half a secret unrecognisable, so a long text is redacted first. */
export async function excerpt(text: string, limit: number, redact: Redactor): Promise<string> {
  return text.length <= limit ? text : head(await redact(head(text, limit + MARGIN)), limit);
}
