import { basename } from 'node:path';
import type { ProjectGrant } from '../core/job.ts';
import { oneLine } from '../core/text.ts';
import { type Card, lines } from './card.ts';
import type { Words } from './en.ts';

/** A channel refuses a card with too many buttons. Any grant can be revoked by its id. */
const REVOKE_BUTTONS = 10;

export function grantsCard(grants: ProjectGrant[], words: Words): Card {
  return {
    tone: 'info',
    title: grants.length > 0 ? words.grants.title : words.grants.none,
    blocks: lines(...grants.map(({ id, project, allows }) => `${id} · ${basename(project)} · ${oneLine(allows, 120)}`)),
    buttons: grants
      .slice(-REVOKE_BUTTONS)
      .map(({ id }) => ({ label: words.grants.revoke(id), command: { verb: 'revoke', id } })),
  };
}
