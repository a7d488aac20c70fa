import { messageOf } from '../../core/errors.ts';
import type { Services } from '../services.ts';

/** What operations returned for a chat message that may be handed over again, so that none is done twice. */
export class Receipts {
  readonly #services: Pick<Services, 'store' | 'log'>;
  /** By message. An operation goes on when the gateway dies, and the next gateway may ask before it has ended. */
  readonly #underWay = new Map<string, { operation: string; result: Promise<unknown> }>();

  constructor(services: Pick<Services, 'store' | 'log'>) {
    this.#services = services;
  }

  /** Does `work` unless it has been done for this message. A failure leaves no receipt. */
  async once(message: string, operation: string, work: () => Promise<unknown>): Promise<unknown> {
    const earlier = this.#underWay.get(message);
    if (earlier?.operation === operation) return earlier.result;
    const attempt = { operation, result: this.find(message, operation).then((kept) => kept ?? work()) };
    this.#underWay.set(message, attempt);
    const isWanted = (): boolean => this.#underWay.get(message) === attempt;
    try {
      const result = await attempt.result;
      if (isWanted()) await this.keep(message, operation, result);
      return result;
    } finally {
      if (isWanted()) this.#underWay.delete(message);
    }
  }

  async find(message: string, operation: string): Promise<unknown> {
    const { notes, vault } = this.#services.store;
    const sealed = (await notes.get('receipts', message))?.[operation];
    return sealed && JSON.parse(vault.open(sealed));
  }

  /** It never fails: the work is done, and an error would say that it is not. */
  async keep(message: string, operation: string, result: unknown): Promise<void> {
    const { store, log } = this.#services;
    try {
      const receipt = { [operation]: store.vault.seal(JSON.stringify(result)) };
      await store.notes.set('receipts', message, { ...(await store.notes.get('receipts', message)), ...receipt });
    } catch (error) {
      await log('warning', `No receipt was kept: ${messageOf(error)}`, { operation });
    }
  }

  async drop(message: string): Promise<void> {
    this.#underWay.delete(message);
    await this.#services.store.notes.remove('receipts', message);
  }
}
