import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { messageOf } from '../../src/core/errors.ts';
import { Inbox, listen, readBody, type SentFile, sendJson } from './loopback.ts';

const CHANNELS = new URL('../channels/', import.meta.url);
const { WebSocketServer } = createRequire(CHANNELS)('ws');

export const DISCORD_USERS = { owner: '800000000000000001', approver: '800000000000000002' } as const;

const BOT = { id: '900000000000000001', username: 'assistant', discriminator: '0', bot: true };
const LIMITS = { content: 2000, componentText: 4000, label: 80, customId: 100 };
const OP = { dispatch: 0, heartbeat: 1, identify: 2, hello: 10, heartbeatAck: 11 };
const MESSAGE_CONTENT_FLAG = 1 << 19;

interface Component {
  content?: string;
  label?: string;
  custom_id?: string;
  accent_color?: number;
  components?: Component[];
}

export interface DiscordMessage {
  id: string;
  /** Whose DM it is in. */
  user: string;
  /** Discord's Markdown, as sent. */
  text: string;
  colour?: number;
  buttons: { label: string; id: string }[];
  files: SentFile[];
}

type Fields = Component & { recipient_id?: string; payload_json?: string; data?: Component };

export type Discord = Awaited<ReturnType<typeof startDiscord>>;

/** Discord's REST API and event socket on loopback, with its limits, for direct messages. */
export async function startDiscord() {
  const inbox = new Inbox<DiscordMessage>();
  let socket: { send(data: string): void } | undefined;
  let sequence = 0;
  let lastId = 600_000_000_000_000_000n;
  const newId = (): string => String(++lastId);

  async function dispatch(type: string, data: object): Promise<void> {
    while (!socket) await sleep(100);
    socket.send(JSON.stringify({ op: OP.dispatch, t: type, s: ++sequence, d: data }));
  }

  function post(user: string, fields: Component, files: SentFile[]): object {
    const message = { id: newId(), user, files, ...read(fields) };
    inbox.messages.push(message);
    return { ...fields, id: message.id, channel_id: dmOf(user).id, author: BOT };
  }

  function answer(route: string, fields: Fields, files: SentFile[]): unknown {
    const user = userOfDm(/channels\/(\d+)/.exec(route)?.[1] ?? '');
    if (/^POST .*channels\/\d+\/messages$/.test(route)) return post(user, fields, files);
    // An interaction's token is its user's id here, so that answers to a press land in that user's DM.
    const presser = /^POST .*(?:interactions|webhooks)\/\d+\/(\d+)/.exec(route)?.[1];
    const reply = fields.data ?? fields;
    if (presser) return reply.content || reply.components?.length ? post(presser, reply, files) : {};
    if (route.includes('/gateway')) return { url: `ws://127.0.0.1:${port}`, shards: 1 };
    if (route.endsWith('users/@me/channels')) return dmOf(fields.recipient_id ?? '');
    if (route.endsWith('users/@me')) return BOT;
    if (route.endsWith('applications/@me')) return { id: BOT.id, flags: MESSAGE_CONTENT_FLAG };
    if (route.includes('/commands')) return route.startsWith('POST') ? { ...fields, id: newId() } : [];
    if (/channels\/\d+$/.test(route)) return dmOf(user);
    return /users\/\d+$/.test(route) ? userOf(route.replace(/.*\//, '')) : {};
  }

  const server = createServer(async (request, response) => {
    const route = `${request.method} ${decodeURIComponent(request.url ?? '').replace(/\?.*/, '')}`;
    try {
      const { fields, files } = await readBody<Fields>(request);
      sendJson(response, answer(route, fields.payload_json ? JSON.parse(fields.payload_json) : fields, files));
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
      await dispatch('READY', { v: 10, user: BOT, guilds: [], application: { id: BOT.id }, ...session });
    });
  });
  const { port, close } = await listen(server);

  return {
    messages: inbox.messages,
    refused: inbox.refused,
    next: inbox.next.bind(inbox),
    skipAll: inbox.skipAll.bind(inbox),
    close() {
      for (const client of sockets.clients) client.terminate();
      return close();
    },
    say: (content: string, from: string = DISCORD_USERS.owner) =>
      dispatch('MESSAGE_CREATE', {
        ...{ id: newId(), type: 0, channel_id: dmOf(from).id, author: userOf(from), content },
        ...{ timestamp: new Date().toISOString(), mentions: [], mention_roles: [], attachments: [], embeds: [] },
      }),
    press(message: DiscordMessage, label: string) {
      const custom_id = message.buttons.find((button) => button.label === label)?.id;
      if (!custom_id) throw new Error(`No button "${label}" among ${JSON.stringify(message.buttons)}`);
      const channel = dmOf(message.user);
      return dispatch('INTERACTION_CREATE', {
        ...{ id: newId(), application_id: BOT.id, type: 3, version: 1, token: message.user },
        ...{ channel_id: channel.id, channel, user: userOf(message.user), data: { component_type: 2, custom_id } },
        message: { id: message.id, channel_id: channel.id, author: BOT },
      });
    },
    /** Its part of the gateway's environment. */
    env: { DISCORD_API_URL: `http://127.0.0.1:${port}/api/v10` },
    /** Its part of openclaw.json. */
    config: {
      commands: { ownerAllowFrom: [`discord:${DISCORD_USERS.owner}`] },
      plugins: {
        allow: ['discord'],
        load: { paths: [fileURLToPath(new URL('node_modules/@openclaw/discord', CHANNELS))] },
      },
      channels: {
        discord: {
          enabled: true,
          token: `${Buffer.from(BOT.id).toString('base64url')}.dummy.dummy`,
          dmPolicy: 'allowlist',
          allowFrom: Object.values(DISCORD_USERS),
          streaming: { mode: 'off' },
        },
      },
    },
  };
}

function read(fields: Component): Pick<DiscordMessage, 'text' | 'colour' | 'buttons'> {
  const flatten = ({ components = [] }: Component): Component[] => components.flatMap((one) => [one, ...flatten(one)]);
  const components = flatten(fields);
  const texts = components.flatMap(({ content }) => content ?? []);
  const buttons = components.flatMap(({ label = '', custom_id: id }) => (id ? { label, id } : []));
  if ((fields.content?.length ?? 0) > LIMITS.content) throw new Error('content is too long');
  if (texts.join('').length > LIMITS.componentText) throw new Error('the components have too much text');
  if (buttons.some(({ label, id }) => label.length > LIMITS.label || id.length > LIMITS.customId)) {
    throw new Error('a button is too long');
  }
  const colour = components.find(({ accent_color }) => accent_color !== undefined)?.accent_color;
  return { text: [fields.content, ...texts].filter(Boolean).join('\n'), colour, buttons };
}

function userOf(id: string): object {
  return { id, username: `user${id.at(-1)}`, discriminator: '0' };
}

/** A DM's id is its user's, with a 7 for the first digit. */
function dmOf(user: string) {
  return { id: `7${user.slice(1)}`, type: 1, recipients: [userOf(user)] };
}

function userOfDm(channel: string): string {
  return `8${channel.slice(1)}`;
}
