import { unescape as percentDecoded } from 'node:querystring';
import { isSecretName } from '../core/secret-name.ts';
import { isLiteral, placeSpans } from './secret-patterns.ts';

/** Anything shorter turns up in ordinary text by chance. */
export const SHORTEST_SECRET = 8;

const ADDRESS = /^[\w+:]{1,40}:\/\//;
const THIS_MACHINE = /^sqlite|^file:|[/@](?:localhost|127\.0\.0\.1|\[::1\])\b/;

/** What is secret in a variable or a setting, if its name says that something is. */
export function secretsOfSetting(name: string, value: string): string[] {
  if (!isSecretName(name)) return [];
  if (!ADDRESS.test(value)) return isDistinct(value) && isLiteral(value) ? [value] : [];
  // Whoever approves a command must see which server it reaches, so an address with a login gives up only that.
  const logins = placeSpans(value).map((span) => value.slice(...span));
  if (logins.length === 0) return THIS_MACHINE.test(value) ? [] : [value];
  return logins.flatMap((login) => [login, percentDecoded(login)]).filter(isDistinct);
}

/** The secret as it is, and as JSON and an address write it. */
export function spellingsOf(secret: string): string[] {
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
}

/** A plain word, such as "postgres", stands in too many other places. */
function isDistinct(value: string): boolean {
  return value.length >= SHORTEST_SECRET && !/^[a-z]{1,11}$/.test(value);
}
