import { statSync } from 'node:fs';
import type { Webhook } from '../../core/config.ts';
import type { LoggedEvent } from '../../core/events.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import { digest } from '../../evidence/chain.ts';
import { isWanted, webhookMessage } from '../../evidence/webhook-message.ts';
import { signingKey } from '../../store/signing-key.ts';
import type { Store } from '../../store/store.ts';
import type { SettingsFile } from '../settings.ts';

interface Needs {
  store: Store;
  settings: SettingsFile;
  paths: DeputyPaths;
}

const TIMEOUT_MS = 15_000;
/** Longer than a request, so that two runners never send the same event at once. */
const HOLD_MS = 4 * TIMEOUT_MS;
const LONGEST_WAIT_MS = 5 * 60_000;
const GIVE_UP_MS = 24 * 3_600_000;
const BATCH = 200;

/** Sends the log's events to the configured webhooks: at least once, and in order within a stream. */
export class Webhooks {
  readonly #needs: Needs;
  readonly #busy = new Set<string>();

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Sends what is due. Each webhook goes at its own pace, so one that hangs holds up no other. */
  send(): void {
    for (const webhook of this.#needs.settings.lastGood().config.webhooks) {
      // The address is a secret, so the database holds only a digest of it.
      const reader = `webhook:${digest([webhook.url, webhook.format, webhook.events]).slice(-16)}`;
      if (this.#busy.has(reader)) continue;
      this.#busy.add(reader);
      this.#catchUp(webhook, reader)
        .catch(console.error)
        .finally(() => this.#busy.delete(reader));
    }
  }

  async #catchUp(webhook: Webhook, reader: string): Promise<void> {
    const { cursors, events } = this.#needs.store;
    const since = Math.max(await this.#addedAt(reader), Date.now() - GIVE_UP_MS);
    const isDue = ({ at, event }: LoggedEvent): boolean => Date.parse(at) >= since && isWanted(webhook, event);
    for (let { id: stream, position, length } of await cursors.behind(reader)) {
      while (position < length && (await cursors.take(reader, stream, position, Date.now() + HOLD_MS))) {
        const batch = await events.read(stream, position, BATCH);
        const due = batch.find(isDue);
        const wait = due ? await this.#post(webhook, due) : 0;
        if (due && wait > 0) {
          await cursors.move(reader, stream, due.seq, Date.now() + wait);
          return;
        }
        position = ((due ?? batch.at(-1))?.seq ?? length - 1) + 1;
        await cursors.move(reader, stream, position);
      }
    }
  }

  /** A new webhook gets what happens after it was saved in the configuration, and no history. */
  async #addedAt(reader: string): Promise<number> {
    const { store, paths } = this.#needs;
    const known = await store.webhooks.get(reader);
    if (known !== undefined) return known;
    const saved = Math.floor(Math.min(statSync(paths.config).mtimeMs, Date.now()));
    await store.webhooks.set(reader, saved);
    return saved;
  }

  /** How long to wait before another try; 0 if there is to be none. */
  async #post(webhook: Webhook, logged: LoggedEvent): Promise<number> {
    const message = webhookMessage(webhook, logged, signingKey(this.#needs.paths), Date.now());
    const request = {
      ...message,
      method: 'POST',
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    } as const;
    const response = await fetch(webhook.url, request).catch(() => undefined);
    await response?.body?.cancel().catch(() => {});
    if (response?.ok) return 0;
    const mayPass = !response || response.status >= 500 || [408, 429].includes(response.status);
    const outcome = `${response ? `answered ${response.status}` : 'did not answer'} for ${logged.stream}/${logged.seq}`;
    console.error(`The webhook at ${new URL(webhook.url).host} ${outcome}. ${mayPass ? 'Will retry.' : 'Skipped.'}`);
    if (!mayPass) return 0;
    // Waiting as long as the event is old doubles the wait each time, with no count to keep.
    const backoff = Math.min(Date.now() - Date.parse(logged.at), LONGEST_WAIT_MS);
    const asked = Math.min(Number(response?.headers.get('retry-after')) * 1000 || 0, GIVE_UP_MS);
    return Math.max(backoff, asked, 1000);
  }
}
