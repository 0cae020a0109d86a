import { X } from 'lucide';
import { type ComponentChildren, render, type VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { inPlainWords } from '../../plain-words.ts';
import { reloadAll } from '../hooks/resource.ts';
import { Button } from './button.tsx';
import { Elapsed } from './elapsed.tsx';
import { toast } from './toast.ts';

export function openDialog(content: VNode): void {
  const dialog = document.body.appendChild(document.createElement('dialog'));
  dialog.addEventListener('close', () => {
    render(null, dialog);
    dialog.remove();
  });
  render(content, dialog);
  dialog.ariaLabel = dialog.querySelector('h2')?.textContent ?? null;
  // A stray click beside a form must not lose what was typed.
  if (!dialog.querySelector('form :is(input, textarea)')) dialog.setAttribute('closedby', 'any');
  dialog.showModal();
}

/** Reads a form's field by its name. */
export type Fields = (name: string) => string;

interface Props {
  title: string;
  intro?: ComponentChildren;
  children?: ComponentChildren;
  /** The label of the button that submits. Without one, the dialog only tells something. */
  action?: string;
  danger?: boolean;
  /** The dialog closes when this resolves, and stays with the message when it rejects. `signal` aborts when it is closed. */
  onSubmit?(field: Fields, signal: AbortSignal): Promise<unknown>;
}

export function Dialog({ title, intro, children, action, danger, onSubmit }: Props) {
  const form = useRef<HTMLFormElement>(null);
  const [busySince, setBusySince] = useState<number>();
  const busy = busySince !== undefined;
  const [problem, setProblem] = useState('');
  const closing = useMemo(() => new AbortController(), []);
  useEffect(() => () => closing.abort(), []);
  const close = () => form.current?.closest('dialog')?.close();

  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    if (busy || !form.current) return;
    const data = new FormData(form.current);
    setBusySince(Date.now());
    setProblem('');
    const { signal } = closing;
    const field: Fields = (name) => String(data.get(name) ?? '').replaceAll('\r\n', '\n');
    await onSubmit?.(field, signal).then(
      () => (signal.aborted ? toast(`That could no longer be canceled: ${title}`) : close()),
      (error) => {
        if (!signal.aborted) setProblem(inPlainWords(error));
        else if (error?.name !== 'AbortError') toast(inPlainWords(error), 'failure');
      },
    );
    setBusySince(undefined);
    await reloadAll();
  };

  return (
    <form ref={form} class="dialog" onSubmit={submit} autocomplete="off">
      <header>
        <h2>{title}</h2>
        {intro && <p class="soft">{intro}</p>}
      </header>
      {children}
      {problem && (
        <p class="callout red" role="alert">
          {problem}
        </p>
      )}
      {action && (
        <footer>
          <Button label="Cancel" onPress={close} />
          <button type="submit" class={`button ${danger ? 'danger' : 'primary'}`} aria-busy={busy}>
            {busy && <span class="spinner" />}
            {action}
            {busy && <Elapsed since={busySince} />}
          </button>
        </footer>
      )}
      <Button label="Close" icon={X} square onPress={close} />
    </form>
  );
}

/** Asks before something that can't be undone. */
export function confirmThen(
  title: string,
  intro: string,
  action: string,
  work: () => Promise<unknown>,
): void {
  openDialog(<Dialog title={title} intro={intro} action={action} danger onSubmit={work} />);
}
