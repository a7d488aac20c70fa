import type { Config } from './config.ts';
import { type Caller, LOCAL, peerName } from './job.ts';

type Who = Pick<Caller, 'channel' | 'peer'>;
type Lists = Pick<Config, 'channels' | 'peers' | 'approvers'>;

/** Why this caller may not start work, with the exact line that would allow it; null if they may. */
export function refusalFor(config: Lists, who: Who): string | null {
  const fixes = [
    ...(config.channels.includes(who.channel) ? [] : [fix(config, who, 'channels', who.channel)]),
    ...(isListed(config.peers, who) ? [] : [fix(config, who, 'peers', isLocal(who) ? LOCAL.peer : peerName(who))]),
  ];
  if (fixes.length === 0) return null;
  return `${peerName(who)} is not allowed to use Deputy. To allow it, in Deputy's config.json ${fixes.join(' and ')}`;
}

function fix(config: Lists, who: Who, key: 'channels' | 'peers', entry: string): string {
  // In a chat a stranger reads this, and must not learn who else is allowed.
  return isLocal(who) ? `set ${configLine(key, [...config[key], entry])}` : `add "${entry}" to "${key}"`;
}

export function configLine(key: string, values: string[]): string {
  return `"${key}": [${values.map((value) => JSON.stringify(value)).join(', ')}]`;
}

/** The terminal's user and the approvers see, steer and approve every job. Others, only their own. */
export function overseesAll(config: Lists, who: Who): boolean {
  return isLocal(who) || isListed(config.approvers, who);
}

export function maySteer(config: Lists, who: Who, requester: string): boolean {
  return overseesAll(config, who) || (requester === peerName(who) && refusalFor(config, who) === null);
}

/** A group or a channel, where others read what Deputy answers. */
export function isInRoom({ conversation = '' }: Pick<Caller, 'conversation'>): boolean {
  return /^[^:]+:(?:group|channel):/.test(conversation);
}

/** Whether what belongs to that conversation may be listed where the caller is. */
export function isListedFor(caller: Pick<Caller, 'conversation'>, conversation?: string): boolean {
  return !isInRoom(caller) || caller.conversation === conversation;
}

function isLocal(who: Who): boolean {
  return peerName(who) === peerName(LOCAL);
}

function isListed(list: string[], who: Who): boolean {
  // A chat user who manages to be called "local" or "telegram:111" is not that peer.
  const bareIdCounts = isLocal(who) || (who.peer !== LOCAL.peer && !/^[a-z]+:/.test(who.peer));
  return list.includes(peerName(who)) || (bareIdCounts && list.includes(who.peer));
}
