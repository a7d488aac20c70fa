import { z } from 'zod';

const idList = z.array(z.coerce.string()).catch([]);
const account = z.object({ enabled: z.boolean().catch(true), allowFrom: idList });
const channel = account.extend({ accounts: z.record(z.string(), account).catch({}) });

/** Everyone, a group that is defined elsewhere, or a username, which can pass to someone else. */
const NO_ONE_PERSON = /\*|^accessGroup:|^@\w+$|^$/;

/** The people that OpenClaw's `commands.ownerAllowFrom` and `channels` name, as "telegram:111". */
export function peersIn(owners: unknown, channels: unknown): string[] {
  const ofOwners = idList.parse(owners).flatMap((owner) => {
    const name = /^([a-z][\w-]*):/.exec(owner)?.[1];
    return name ? peerOf(name, owner) : [];
  });
  const ofChannels = Object.entries(channels ?? {}).flatMap(([name, settings]) => {
    const { data } = channel.safeParse(settings);
    if (!data?.enabled) return [];
    const accounts = [data, ...Object.values(data.accounts)].filter(({ enabled }) => enabled);
    return accounts.flatMap(({ allowFrom }) => allowFrom.flatMap((entry) => peerOf(name, entry)));
  });
  return [...new Set([...ofOwners, ...ofChannels])];
}

function peerOf(channelName: string, entry: string): string[] {
  const id = entry.trim().replace(new RegExp(`^(?:(?:${RegExp.escape(channelName)}|tg|user):)+`, 'i'), '');
  return NO_ONE_PERSON.test(id) ? [] : [`${channelName}:${id}`];
}
