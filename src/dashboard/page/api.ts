import { useEffect, useState } from 'preact/hooks';
import type { Card } from '../../cards/card.ts';
import type { Command } from '../../commands/command.ts';
import { messageOf } from '../../core/errors.ts';
import type { InputOf, OutputOf } from '../../runner/operations/table.ts';
import type { PageOperation } from '../operations.ts';

/** Sent on the window when the user has changed something, so that every view looks again. */
export const CHANGED = 'deputy-changed';

export function call<Name extends PageOperation>(
  name: Name,
  input: InputOf<Name>,
  signal?: AbortSignal,
): Promise<OutputOf<Name>> {
  return post(`/api/${name}`, input, signal);
}

/** Carries the command out, and returns the cards that a chat would get. */
export function send(command: Command): Promise<Card[]> {
  return post('/press', command);
}

async function post<Result>(path: string, input: unknown, signal?: AbortSignal): Promise<Result> {
  const headers = { Authorization: `Bearer ${new URLSearchParams(location.search).get('token')}` };
  const body = JSON.stringify(input);
  const response = await fetch(path, { method: 'POST', headers, body, signal }).catch(() => {
    throw new Error('The runner that served this page has stopped. Run `deputy dashboard` for a new link.');
  });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()).result;
}

/** The operation's answer, asked again after each change, and every `everyMs` if that is given. */
export function useCall<Name extends PageOperation>(
  name: Name,
  input: InputOf<Name>,
  everyMs?: number,
): { data?: OutputOf<Name>; problem?: string } {
  const [state, setState] = useState<{ data?: OutputOf<Name>; problem?: string }>({});
  useEffect(() => {
    let asking = new AbortController();
    let timer: number | undefined;
    function leave(): void {
      asking.abort();
      clearTimeout(timer);
    }
    async function look(): Promise<void> {
      leave();
      asking = new AbortController();
      const { signal } = asking;
      const answer = await call(name, input, signal).then(
        (data) => ({ data, problem: undefined }),
        (error) => ({ problem: messageOf(error) }),
      );
      if (signal.aborted) return;
      setState((before) => ({ ...before, ...answer }));
      if (everyMs) timer = window.setTimeout(look, everyMs);
    }
    void look();
    addEventListener(CHANGED, look);
    return () => {
      leave();
      removeEventListener(CHANGED, look);
    };
  }, [name, JSON.stringify(input), everyMs]);
  return state;
}
