import { createHash, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { messageOf } from '../../src/core/errors.ts';
import { checkUpload, readMessage } from './feishu-limits.ts';
import { freePort, Inbox, listen, readBody, type SentFile, sendJson } from './loopback.ts';

const APP = { appId: 'cli_dummy', appSecret: 'dummy', verificationToken: 'dummy-token', encryptKey: 'dummy-key' };
const USERS = { owner: 'ou_owner', colleague: 'ou_colleague' };
const BOT = { open_id: 'ou_bot', app_name: 'Assistant' };
const ROOM = { chat_id: 'oc_room', chat_type: 'group', chat_mode: 'group' };
/** A group in which OpenClaw keeps a session for each thread. */
const FORUM = { ...ROOM, chat_id: 'oc_forum' };
const threadOn = (root: string) => ({ root_id: root, parent_id: root, thread_id: `omt_${root}` });
const THREADS = { thread: threadOn('om_room'), topic: threadOn('om_forum') };

/** A place is a user's id for their direct chat, the `room` or its `thread`, or the `forum` or its `topic`. */
function chatOf(place: string) {
  if (place.startsWith('ou_')) return { chat_id: place.replace('ou_', 'oc_'), chat_type: 'p2p', chat_mode: 'p2p' };
  return place === 'forum' || place === 'topic' ? FORUM : ROOM;
}

const placeOf = (id = '') =>
  [...Object.values(USERS), 'room', 'forum'].find((place) => [place, chatOf(place).chat_id].includes(id));

type FeishuMessage = ReturnType<typeof readMessage> & { id: string; place: string };
type Fields = { content?: string; receive_id?: string; reply_in_thread?: boolean; file_name?: string };
type Speaker = { from?: string; place?: string; replyTo?: FeishuMessage };

/** Feishu's API on loopback: direct chats, and two groups with a thread each. Events go to the plugin's webhook. */
export async function startFeishu() {
  const inbox = new Inbox<FeishuMessage>();
  const uploads = new Map<string, SentFile>();
  /** By id, everyone's messages. */
  const history = new Map(['room', 'forum'].map((place) => [`om_${place}`, { place, content: '{"text":"Checkout"}' }]));
  const webhookPort = await freePort();
  // The plugin speaks only HTTPS.
  const folder = mkdtempSync(join(tmpdir(), 'deputy-feishu-'));
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const subject = ['-subj', '/CN=127.0.0.1', '-addext', 'subjectAltName=IP:127.0.0.1'];
  await execa('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject]);

  function keep(place: string, content: string): string {
    const id = `om_${randomUUID()}`;
    history.set(id, { place, content });
    return id;
  }

  function receive(place: string | undefined, content = '{}'): object {
    if (!place) throw new Error('no such chat or message');
    const message = { ...readMessage(content, uploads), id: keep(place, content), place };
    inbox.messages.push(message);
    return { message_id: message.id, ...chatOf(place) };
  }

  function answer(route: string, fields: Fields, file?: SentFile): object {
    const id = /\/(?:messages|chats)\/([^/]+)/.exec(route)?.[1] ?? '';
    const known = history.get(id);
    if (/^POST .*\/messages$/.test(route)) return receive(placeOf(fields.receive_id), fields.content);
    if (/^POST .*\/reply$/.test(route)) {
      const thread = Object.entries(THREADS).find(([, { root_id }]) => root_id === id)?.[0] ?? 'a new thread';
      const entersThread = fields.reply_in_thread && known && !(known.place in THREADS);
      return receive(entersThread ? thread : known?.place, fields.content);
    }
    if (file) {
      checkUpload(file);
      const file_key = `file_${randomUUID()}`;
      uploads.set(file_key, { ...file, name: fields.file_name ?? file.name });
      return { file_key };
    }
    if (route.includes('/chats/')) return chatOf(placeOf(id) ?? 'room');
    const msg_type = known?.content.startsWith('{"text"') ? 'text' : 'interactive';
    const items = known ? [{ message_id: id, msg_type, body: known, ...chatOf(known.place) }] : [];
    return { items, user: { name: 'Someone' }, pingBotInfo: { botID: BOT.open_id, botName: BOT.app_name } };
  }

  const { port, close } = await listen(
    createServer({ key: readFileSync(key), cert: readFileSync(cert) }, async (request, response) => {
      const route = `${request.method} ${request.url?.replace(/\?.*/, '')}`;
      try {
        const { fields, files } = await readBody<Fields>(request);
        const app = { tenant_access_token: 't-dummy', expire: 7200, bot: BOT };
        sendJson(response, { code: 0, msg: 'ok', ...app, data: answer(route, fields, files[0]) });
      } catch (error) {
        inbox.refused.push(`${route}: ${messageOf(error)}`);
        sendJson(response, { code: 230001, msg: 'Your request contains an invalid request parameter.' }, 400);
      }
    }),
  );

  async function emit(event_type: string, event: object): Promise<void> {
    const header = { event_id: randomUUID(), event_type, token: APP.verificationToken, app_id: APP.appId };
    const body = JSON.stringify({ schema: '2.0', header: { ...header, create_time: String(Date.now()) }, event });
    const [timestamp, nonce] = [String(Math.floor(Date.now() / 1000)), randomUUID()];
    const headers = {
      'content-type': 'application/json',
      'x-lark-request-timestamp': timestamp,
      'x-lark-request-nonce': nonce,
      'x-lark-signature': createHash('sha256').update(`${timestamp}${nonce}${APP.encryptKey}${body}`).digest('hex'),
    };
    // The webhook opens a little after the gateway says that it is ready.
    for (; ; await sleep(250)) {
      const url = `http://127.0.0.1:${webhookPort}/feishu/events`;
      const response = await fetch(url, { method: 'POST', headers, body }).catch(() => null);
      if (response?.ok) return;
      if (response) throw new Error(`The Feishu plugin refused ${event_type}: ${await response.text()}`);
    }
  }

  return {
    users: USERS,
    messages: inbox.messages,
    refused: inbox.refused,
    next: inbox.next.bind(inbox),
    skipAll: inbox.skipAll.bind(inbox),
    async close() {
      await close();
      rmSync(folder, { recursive: true });
    },
    /** Outside a direct chat it mentions the bot first, as OpenClaw requires by default. */
    say(text: string, { from = USERS.owner, place = from, replyTo }: Speaker = {}) {
      const mentions = place === from ? [] : [{ key: '@_user_1', id: BOT, name: BOT.app_name }];
      const content = JSON.stringify({ text: [...mentions.map((one) => one.key), text].join(' ') });
      return emit('im.message.receive_v1', {
        sender: { sender_id: { open_id: from }, sender_type: 'user' },
        message: {
          ...{ ...chatOf(place), message_id: keep(place, content), message_type: 'text', content, mentions },
          ...(replyTo && { root_id: replyTo.id, parent_id: replyTo.id }),
          ...THREADS[place],
          create_time: String(Date.now()),
        },
      });
    },
    press({ id, place, buttons }: FeishuMessage, label: string, from = USERS.owner) {
      const value = buttons.find((button) => button.label === label)?.value;
      if (!value) throw new Error(`No button "${label}" among ${JSON.stringify(buttons)}`);
      return emit('card.action.trigger', {
        operator: { open_id: from },
        token: randomUUID(),
        action: { tag: 'button', value },
        context: { open_message_id: id, open_chat_id: chatOf(place).chat_id },
      });
    },
    /** Its part of the gateway's environment. */
    env: { NODE_EXTRA_CA_CERTS: cert },
    /** Its part of openclaw.json. */
    config: {
      commands: { ownerAllowFrom: [`feishu:${USERS.owner}`] },
      plugins: { allow: ['feishu'] },
      channels: {
        feishu: {
          ...APP,
          enabled: true,
          domain: `https://127.0.0.1:${port}`,
          connectionMode: 'webhook',
          webhookHost: '127.0.0.1',
          webhookPort,
          dmPolicy: 'allowlist',
          allowFrom: Object.values(USERS),
          groupPolicy: 'allowlist',
          groups: { [ROOM.chat_id]: {}, [FORUM.chat_id]: { groupSessionScope: 'group_topic' } },
          streaming: { mode: 'off' },
        },
      },
    },
  };
}
