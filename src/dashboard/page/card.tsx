import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Button, Card } from '../../cards/card.ts';
import { visible } from '../../cards/visible.ts';
import { type Command, commandLine, entryOf } from '../../commands/command.ts';
import { messageOf } from '../../core/errors.ts';
import { CHANGED, send } from './api.ts';

interface Props {
  card: Card;
  /** A box for the user's own words. Enter gives the command, and so does its button, if it has a label. */
  box?: { hint: string; command(typed: string): Command; label?: string };
  children?: ComponentChildren;
}

/** A card as chats show it. Every text is a text node, with what could hide in it spelled out. */
export function CardView({ card, box, children }: Props): VNode {
  const [typed, setTyped] = useState('');
  const [state, setState] = useState<{ busy?: string; unsure?: string; problem?: string; answer?: Card[] }>({});
  const boxed = box?.command(typed);
  // An answer's buttons are for the job as it stood then.
  useEffect(() => setState((before) => ({ ...before, answer: undefined })), [card.title]);

  async function press(command: Command): Promise<void> {
    const line = commandLine(command);
    const { final, announced } = entryOf(command.verb);
    if (command.verb === 'show') return location.assign(`#/${command.job}`);
    if (command.verb === 'diff') return location.assign(`#/${command.job}/diff`);
    if (state.busy) return;
    if (final && state.unsure !== line) return setState({ unsure: line });
    setState({ busy: line });
    try {
      // The box fills in what the button leaves open, such as the reason of a denial.
      const filled: object | undefined = boxed?.verb === command.verb ? boxed : undefined;
      const cards = await send({ ...filled, ...command });
      setTyped('');
      // What is announced shows in the job's own card.
      setState({ answer: cards.filter(({ tone }) => !announced || tone === 'error') });
    } catch (error) {
      setState({ problem: messageOf(error) });
    }
    dispatchEvent(new Event(CHANGED));
  }

  function draw({ label, command, style }: Button): VNode {
    const line = commandLine(command);
    return (
      <button key={label} type="button" class={style} aria-busy={state.busy === line} onClick={() => press(command)}>
        {state.unsure === line ? `${label}: sure?` : visible(label)}
      </button>
    );
  }

  return (
    <article class={`card ${card.tone}`}>
      <h3>{visible(card.title)}</h3>
      {children}
      <Blocks card={card} />
      {card.attachment && (
        <details>
          <summary>The whole text</summary>
          <Output text={card.attachment.text} />
        </details>
      )}
      {card.buttons.length > 0 && <div class="buttons">{card.buttons.map(draw)}</div>}
      {box && boxed && (
        <div class="buttons">
          <input
            aria-label={box.hint}
            placeholder={box.hint}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
            onKeyDown={({ key, isComposing }) => key === 'Enter' && !isComposing && typed.trim() && press(boxed)}
          />
          {box.label && draw({ label: box.label, command: boxed })}
        </div>
      )}
      <Problem text={state.problem} />
      {state.answer?.map((answer) => (
        <CardView key={answer.title} card={answer} />
      ))}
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
