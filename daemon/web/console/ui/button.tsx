import type { IconNode } from 'lucide';
import { useState } from 'preact/hooks';
import { inPlainWords } from '../../plain-words.ts';

import { reloadAll } from '../hooks/resource.ts';
import { Icon } from './icon.tsx';
import { toast } from './toast.ts';

/** Sees through what the person asked for: tells them if it failed, and shows the new state. */
export async function act(work: Promise<unknown>): Promise<void> {
  await work.catch((error: unknown) => toast(inPlainWords(error), 'failure'));
  await reloadAll();
}

interface Props {
  label: string;
  icon?: IconNode;
  /** Shows the icon alone. */
  square?: boolean;
  tone?: 'primary' | 'person' | 'quiet';
  disabled?: boolean;
  /** While a promise that it returns is pending, the button is busy. */
  onPress(): unknown;
}

export function Button({
  label,
  icon,
  square,
  tone = square ? 'quiet' : undefined,
  disabled,
  onPress,
}: Props) {
  // What it did may put another button in its place, which is not busy.
  const [busyAs, setBusyAs] = useState<string>();
  const busy = busyAs === label;
  const press = async () => {
    const work = busy ? undefined : onPress();
    if (!(work instanceof Promise)) return;
    setBusyAs(label);
    await act(work);
    setBusyAs((current) => (current === label ? undefined : current));
  };
  return (
    <button
      type="button"
      class={['button', tone, square && 'square'].filter(Boolean).join(' ')}
      aria-label={square ? label : undefined}
      title={square ? label : undefined}
      aria-busy={busy}
      disabled={disabled}
      onClick={press}
    >
      {busy ? <span class="spinner" /> : icon && <Icon of={icon} size={15} />}
      {!square && label}
    </button>
  );
}
