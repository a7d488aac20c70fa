import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../src/core/errors.ts';
import { type Component, readMessage } from './discord-limits.ts';
import { Inbox, listen, readBody, type SentFile, sendJson } from './loopback.ts';

// OpenClaw's own copy.
const { WebSocketServer } = createRequire(new URL('../node_modules/openclaw/', import.meta.url))('ws');

const USERS = { owner: '800000000000000001', colleague: '800000000000000002', approver: '800000000000000003' };
const BOT = { id: '900000000000000001', username: 'assistant', discriminator: '0', bot: true };
const GUILD = { id: '400000000000000001', name: 'shop', roles: [] };
const ROOM = { id: '500000000000000001', type: 0, name: 'general', guild_id: GUILD.id };
const THREAD = { id: '500000000000000002', type: 11, name: 'checkout', guild_id: GUILD.id, parent_id: ROOM.id };
const OP = { dispatch: 0, heartbeat: 1, identify: 2, hello: 10, heartbeatAck: 11 };
const INTERACTION = { command: 2, press: 3 };
const session_start_limit = { total: 1000, remaining: 999, reset_after: 60_000, max_concurrency: 1 };
const MESSAGE_CONTENT_FLAG = 1 << 19;

const userOf = (id: string) => ({ id, username: `user${id.at(-1)}`, discriminator: '0' });
const dmOf = (user: string) => ({ id: `7${user.slice(1)}`, type: 1, recipients: [userOf(user)] });

/** By place: a user's id for their direct chat, `room` or `thread`. */
const PLACES: Record<string, { id: string; guild_id?: string }> = {
  ...Object.fromEntries(Object.values(USERS).map((user) => [user, dmOf(user)])),
  room: ROOM,
  thread: THREAD,
};

type DiscordMessage = ReturnType<typeof readMessage> & { id: string; place: string };
type Fields = Component & { recipient_id?: string; payload_json?: string; data?: Component };
type Speaker = { from?: string; place?: string; replyTo?: DiscordMessage };

/** Discord's REST API and event socket on loopback: direct chats, and a server with one room and one thread. */
export async function startDiscord() {
  const inbox = new Inbox<DiscordMessage>();
  /** By token, each press and slash command. */
  const interactions = new Map<string, { place: string; again(): unknown }>();
  /** By id, the bot's messages as Discord keeps them. */
  const posted = new Map<string, object>();
  let socket: { send(data: string): void } | undefined;
  let sequence = 0;
  let lastId = 600_000_000_000_000_000n;
  const newId = (): string => String(++lastId);

  async function dispatch(type: string, data: object): Promise<void> {
    for (const deadline = Date.now() + 90_000; !socket; await sleep(100)) {
      if (Date.now() > deadline) throw new Error('The Discord plugin did not connect.');
    }
    socket.send(JSON.stringify({ op: OP.dispatch, t: type, s: ++sequence, d: data }));
  }

  function interact(type: number, from: string, place: string, rest: object): Promise<void> {
    const [id, channel, user] = [newId(), PLACES[place], userOf(from)];
    interactions.set(id, { place, again: () => interact(type, from, place, rest) });
    const who = channel?.guild_id ? { guild_id: GUILD.id, member: { user, roles: [] } } : { user };
    const base = { id, token: id, application_id: BOT.id, type, version: 1, channel_id: channel?.id, channel };
    return dispatch('INTERACTION_CREATE', { ...base, ...who, ...rest });
  }

  function post(place: string, fields: Component, files: SentFile[]): object {
    const message = { id: newId(), place, ...readMessage(fields, files) };
    inbox.messages.push(message);
    const kept = { ...fields, id: message.id, channel_id: PLACES[place]?.id, author: BOT };
    posted.set(message.id, kept);
    return kept;
  }

  function answer(route: string, fields: Fields, files: SentFile[]): unknown {
    const channel = /channels\/(\d+)/.exec(route)?.[1];
    const place = Object.keys(PLACES).find((name) => PLACES[name]?.id === channel);
    if (channel && !place) throw new Error('no such channel');
    if (place && /^POST .*\/messages$/.test(route)) return post(place, fields, files);
    const answered = interactions.get(/^(?:POST|PATCH) .*(?:interactions|webhooks)\/\d+\/(\d+)/.exec(route)?.[1] ?? '');
    const reply = fields.data ?? fields;
    // The plugin learns of its buttons only after they are shown. Whoever is quicker than that presses again.
    if (reply.content === 'This component has expired.') return void sleep(500).then(answered?.again);
    if (answered) return reply.content || reply.components?.length ? post(answered.place, reply, files) : {};
    if (route.endsWith('/messages')) return [];
    if (route.includes('/gateway')) return { url: `ws://127.0.0.1:${port}`, shards: 1, session_start_limit };
    if (route.endsWith('users/@me/channels')) return dmOf(fields.recipient_id ?? '');
    if (route.endsWith('users/@me/guilds')) return [GUILD];
    if (route.endsWith('users/@me')) return BOT;
    if (route.endsWith('applications/@me')) return { id: BOT.id, flags: MESSAGE_CONTENT_FLAG };
    if (route.includes('/commands')) return route.startsWith('POST') ? { ...fields, id: newId() } : [];
    if (/guilds\/\d+$/.test(route)) return GUILD;
    if (place && /channels\/\d+$/.test(route)) return PLACES[place];
    return /users\/\d+$/.test(route) ? userOf(route.replace(/.*\//, '')) : {};
  }

  const server = createServer(async (request, response) => {
    const route = `${request.method} ${decodeURIComponent(request.url ?? '').replace(/\?.*/, '')}`;
    try {
      const { fields, files } = await readBody<Fields>(request);
      sendJson(response, answer(route, fields.payload_json ? JSON.parse(fields.payload_json) : fields, files) ?? {});
    } catch (error) {
      inbox.refused.push(`${route}: ${messageOf(error)}`);
      sendJson(response, { code: 50035, message: 'Invalid Form Body' }, 400);
    }
  });
  const sockets = new WebSocketServer({ server }).on('connection', (client) => {
    client.send(JSON.stringify({ op: OP.hello, d: { heartbeat_interval: 40_000 } }));
    client.on('message', async (raw: Buffer) => {
      const { op } = JSON.parse(raw.toString());
      if (op === OP.heartbeat) client.send(JSON.stringify({ op: OP.heartbeatAck }));
      if (op !== OP.identify) return;
      socket = client;
      const session = { session_id: 'session', resume_gateway_url: `ws://127.0.0.1:${port}` };
      await dispatch('READY', { v: 10, user: BOT, guilds: [GUILD], application: { id: BOT.id }, ...session });
    });
  });
  const { port, close } = await listen(server);

  return {
    users: USERS,
    messages: inbox.messages,
    refused: inbox.refused,
    next: inbox.next.bind(inbox),
    skipAll: inbox.skipAll.bind(inbox),
    close() {
      for (const client of sockets.clients) client.terminate();
      return close();
    },
    /** Outside a direct chat it mentions the bot first, as OpenClaw requires by default. */
    say(text: string, { from = USERS.owner, place = from, replyTo }: Speaker = {}) {
      const { id: channel_id, guild_id } = PLACES[place] ?? ROOM;
      const base = { channel_id, guild_id, timestamp: new Date().toISOString(), attachments: [], embeds: [] };
      const quoted = replyTo && { ...base, content: '', mentions: [], ...posted.get(replyTo.id), id: replyTo.id };
      return dispatch('MESSAGE_CREATE', {
        ...{ ...base, id: newId(), type: 0, author: userOf(from), content: text, mentions: [], mention_roles: [] },
        ...(guild_id && { content: `<@${BOT.id}> ${text}`, mentions: [BOT], member: { roles: [] } }),
        ...(quoted && { type: 19, message_reference: { message_id: quoted.id }, referenced_message: quoted }),
      });
    },
    /** `/deputy`, picked from Discord's own menu. */
    slash: (value: string, { from = USERS.owner, place = from }: Speaker = {}) =>
      interact(INTERACTION.command, from, place, {
        data: { id: newId(), type: 1, name: 'deputy', options: [{ type: 3, name: 'input', value }] },
      }),
    press({ id, place, buttons }: DiscordMessage, label: string, from = USERS.owner) {
      const custom_id = buttons.find((button) => button.label === label)?.id;
      if (!custom_id) throw new Error(`No button "${label}" among ${JSON.stringify(buttons)}`);
      const message = { id, channel_id: PLACES[place]?.id, author: BOT };
      return interact(INTERACTION.press, from, place, { data: { component_type: 2, custom_id }, message });
    },
    /** Its part of the gateway's environment. */
    env: { DISCORD_API_URL: `http://127.0.0.1:${port}/api/v10` },
    /** Its part of openclaw.json. */
    config: {
      commands: { ownerAllowFrom: [`discord:${USERS.owner}`] },
      plugins: { allow: ['discord'] },
      channels: {
        discord: {
          enabled: true,
          token: `${Buffer.from(BOT.id).toString('base64url')}.dummy.dummy`,
          dmPolicy: 'allowlist',
          allowFrom: Object.values(USERS),
          groupPolicy: 'allowlist',
          guilds: { [GUILD.id]: { users: Object.values(USERS) } },
          streaming: { mode: 'off' },
        },
      },
    },
  };
}
