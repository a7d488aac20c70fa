import { isPublicHost } from './public-hosts.ts';
import { isOpaque, matchesGlob, NAME } from './value.ts';

const AUTHORITY = /^(?:[a-z][\w+.-]*:\/\/)?(?:[^/?#\\]*@)?(\[[^\]/]*\]|[^/:?#\\]*)(?::(\d+))?/i;
const LOOPBACK = /^(?:(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[?::1\]?)$/;
const METADATA = /^(?:169\.254\.\d+\.\d+|metadata(?:\.google\.internal)?|100\.100\.100\.200|\[fd00:ec2::254\])$/;
const WEB_ADDRESS = /^(?:https?:\/\/)?[\w.-]+(?::443)?(?:[/?#]|$)/i;
/** A longer address is carrying something. */
const LONGEST_READ = 400;

export interface Address {
  /** Missing when it is only known at run time. */
  host: string | undefined;
  port: string | undefined;
}

/** The host and port of a URL, of `user@host:path`, or of a bare name. */
export function addressOf(target: string): Address {
  const [, name = '', port] = AUTHORITY.exec(target) ?? [];
  if (name === '' || isOpaque(name) || name.includes(NAME)) return { host: undefined, port };
  // The URL parser knows the other spellings of an address, such as 0x7f.1.
  return { host: (URL.parse(`http://${name}`)?.hostname ?? name.toLowerCase()).replace(/\.$/, ''), port };
}

export function isLoopback(host: string | undefined): boolean {
  return host !== undefined && LOOPBACK.test(host);
}

/** Cloud machines get their credentials from these addresses. */
export function isMetadata(host: string): boolean {
  return METADATA.test(host);
}

/** Whether asking for this address only reads what is public: it carries no login, and no data that we cannot see. */
export function isPublicRead(target: string, host: string): boolean {
  return isPublicHost(host) && target.length <= LONGEST_READ && !isOpaque(target) && WEB_ADDRESS.test(target);
}

export function matchesHost(pattern: string, host: string): boolean {
  return matchesGlob(pattern.toLowerCase(), host);
}
