import { createHash, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { freePort, Inbox, listen, readBody, type SentFile, sendJson } from './loopback.ts';

export const FEISHU_USER = 'ou_owner';

const PLUGIN = fileURLToPath(new URL('../channels/node_modules/@openclaw/feishu', import.meta.url));
const APP = { appId: 'cli_dummy', appSecret: 'dummy', verificationToken: 'dummy-token', encryptKey: 'dummy-key' };
const CHAT = { chat_id: 'oc_owner', chat_type: 'p2p', chat_mode: 'p2p' };
const CARD_BYTES = 30 * 1024;

export interface FeishuMessage {
  id: string;
  /** A card's title, then its Markdown as sent. */
  text: string;
  colour?: string;
  buttons: { label: string; value: unknown }[];
  file?: SentFile;
}

interface Element {
  tag: string;
  content?: string;
  text?: { content: string };
  behaviors?: { value: unknown }[];
}

/** A card, a post, a text or a file. */
interface Content {
  header?: { title: { content: string }; template: string };
  body?: { elements: Element[] };
  zh_cn?: { content: { text: string }[][] };
  text?: string;
  file_key?: string;
}

export type Feishu = Awaited<ReturnType<typeof startFeishu>>;

/** Feishu's API on loopback, and one user's direct chat with the bot, whose events go to the plugin's webhook. */
export async function startFeishu() {
  const inbox = new Inbox<FeishuMessage>();
  const uploads = new Map<string, SentFile>();
  const webhookPort = await freePort();
  // The plugin speaks only HTTPS.
  const folder = mkdtempSync(join(tmpdir(), 'deputy-feishu-'));
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const subject = ['-subj', '/CN=127.0.0.1', '-addext', 'subjectAltName=IP:127.0.0.1'];
  await execa('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject]);

  function receive(raw: string): object {
    const { header, body, zh_cn, text, file_key }: Content = JSON.parse(raw);
    const elements = body?.elements ?? [];
    const post = zh_cn?.content.flat().map((part) => part.text) ?? [];
    const message = {
      id: `om_${randomUUID()}`,
      text: [header?.title.content, text, ...post, ...elements.map(({ content }) => content)]
        .filter(Boolean)
        .join('\n'),
      colour: header?.template,
      buttons: elements.flatMap((one) =>
        one.text ? { label: one.text.content, value: one.behaviors?.[0]?.value } : [],
      ),
      file: uploads.get(file_key ?? ''),
    };
    inbox.messages.push(message);
    return { message_id: message.id, ...CHAT };
  }

  function answer(route: string, content: string, file?: SentFile): object {
    if (/^POST .*\/messages(\/[^/]+\/reply)?$/.test(route)) return receive(content);
    if (file) {
      const file_key = `file_${randomUUID()}`;
      uploads.set(file_key, file);
      return { file_key };
    }
    const items = [
      { message_id: route.replace(/.*\//, ''), msg_type: 'interactive', body: { content: '{}' }, ...CHAT },
    ];
    return { ...CHAT, items, user: { name: 'Owner' }, pingBotInfo: { botID: 'ou_bot', botName: 'Assistant' } };
  }

  const { port, close } = await listen(
    createServer({ key: readFileSync(key), cert: readFileSync(cert) }, async (request, response) => {
      const route = `${request.method} ${request.url?.replace(/\?.*/, '')}`;
      const { fields, files } = await readBody<{ content?: string }>(request);
      if (Buffer.byteLength(fields.content ?? '') > CARD_BYTES) {
        inbox.refused.push(`${route}: the content is over 30 KB`);
        return sendJson(response, { code: 230025, msg: 'The message content is too long.' }, 400);
      }
      const app = { tenant_access_token: 't-dummy', expire: 7200, bot: { open_id: 'ou_bot', app_name: 'Assistant' } };
      sendJson(response, { code: 0, msg: 'ok', ...app, data: answer(route, fields.content ?? '{}', files[0]) });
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
    messages: inbox.messages,
    refused: inbox.refused,
    next: inbox.next.bind(inbox),
    skipAll: inbox.skipAll.bind(inbox),
    async close() {
      await close();
      rmSync(folder, { recursive: true });
    },
    say: (text: string) =>
      emit('im.message.receive_v1', {
        sender: { sender_id: { open_id: FEISHU_USER }, sender_type: 'user' },
        message: {
          ...CHAT,
          message_id: `om_${randomUUID()}`,
          message_type: 'text',
          create_time: String(Date.now()),
          content: JSON.stringify({ text }),
        },
      }),
    press(message: FeishuMessage, label: string) {
      const value = message.buttons.find((button) => button.label === label)?.value;
      if (!value) throw new Error(`No button "${label}" among ${JSON.stringify(message.buttons)}`);
      return emit('card.action.trigger', {
        operator: { open_id: FEISHU_USER },
        token: randomUUID(),
        action: { tag: 'button', value },
        context: { open_message_id: message.id, open_chat_id: CHAT.chat_id },
      });
    },
    /** Its part of the gateway's environment. */
    env: { NODE_EXTRA_CA_CERTS: cert },
    /** Its part of openclaw.json. */
    config: {
      commands: { ownerAllowFrom: [`feishu:${FEISHU_USER}`] },
      plugins: { allow: ['feishu'], load: { paths: [PLUGIN] } },
      channels: {
        feishu: {
          ...APP,
          enabled: true,
          domain: `https://127.0.0.1:${port}`,
          connectionMode: 'webhook',
          webhookHost: '127.0.0.1',
          webhookPort,
          dmPolicy: 'allowlist',
          allowFrom: [FEISHU_USER],
          streaming: { mode: 'off' },
        },
      },
    },
  };
}
