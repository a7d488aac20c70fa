import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Button, Card } from '../../cards/card.ts';
import { visible } from '../../cards/visible.ts';
import { messageOf } from '../../core/errors.ts';
import { CHANGED, call } from './api.ts';

type Press = (id: string, more: string | undefined, typed: string) => Promise<unknown>;

/** What the commands on cards' buttons do here. A button with another command is left out. */
const PRESSES: Record<string, Press> = {
  approve: (id, more) => call('approve', { id, forJob: more === '--job' }),
  deny: (id, _, reason) => call('deny', { id, reason }),
  answer: (id, number, typed) => call('answer', { id, text: number ?? typed }),
  reply: (job, _, text) => call('reply', { job, text }),
  async merge(job, more) {
    const { event } = await call('merge', { job, force: more === '--force' });
    if (event.type === 'job.merge-refused') throw new Error(event.detail);
  },
  ...Object.fromEntries(
    (['stop', 'resume', 'update', 'pr', 'undo', 'discard'] as const).map((name) => [
      name,
      (job: string) => call(name, { job }),
    ]),
  ),
};

/** These cannot be taken back, so they take a second press. */
const FINAL = ['discard', 'pr'];

interface Props {
  card: Card;
  /** A box for the user's own words. Enter gives the command, and so does its button, if it has a label. */
  box?: { hint: string; command: string; label?: string };
  children?: ComponentChildren;
}

/** A card as chats show it. Every text is a text node, with what could hide in it spelled out. */
export function CardView({ card, box, children }: Props): VNode {
  const [typed, setTyped] = useState('');
  const [state, setState] = useState<{ busy?: string; unsure?: string; problem?: string }>({});

  async function press(command: string): Promise<void> {
    const [verb = '', id = '', more] = command.split(' ');
    if (state.busy) return;
    if (FINAL.includes(verb) && state.unsure !== command) return setState({ unsure: command });
    setState({ busy: command });
    try {
      await PRESSES[verb]?.(id, more, typed);
      setTyped('');
      setState({});
    } catch (error) {
      setState({ problem: messageOf(error) });
    }
    dispatchEvent(new Event(CHANGED));
  }

  const buttons = card.buttons.filter(({ command }) => Object.hasOwn(PRESSES, command.split(' ')[0] ?? ''));
  const draw = ({ label, command, style }: Button): VNode => (
    <button key={command} type="button" class={style} aria-busy={state.busy === command} onClick={() => press(command)}>
      {state.unsure === command ? `${label}: sure?` : visible(label)}
    </button>
  );
  return (
    <article class={`card ${card.tone}`}>
      <h3>{visible(card.title)}</h3>
      {children}
      <Blocks card={card} />
      {buttons.length > 0 && <div class="buttons">{buttons.map(draw)}</div>}
      {box && (
        <div class="buttons">
          <input
            aria-label={box.hint}
            placeholder={box.hint}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
            onKeyDown={(event) => event.key === 'Enter' && !event.isComposing && typed.trim() && press(box.command)}
          />
          {box.label && draw({ label: box.label, command: box.command })}
        </div>
      )}
      <Problem text={state.problem} />
    </article>
  );
}

export function Blocks({ card }: { card: Card }): VNode {
  return (
    <>
      {card.blocks.map(({ kind, text }, index) =>
        kind === 'text' ? <p key={index}>{visible(text)}</p> : <Output key={index} text={text} />,
      )}
    </>
  );
}

export function Output({ text }: { text: string }): VNode {
  return <pre>{visible(text)}</pre>;
}

export function Problem({ text }: { text: string | undefined }): VNode | null {
  return text ? (
    <p class="problem" role="alert">
      {visible(text)}
    </p>
  ) : null;
}
