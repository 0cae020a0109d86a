import { CircleAlert, type IconNode } from 'lucide';
import type { ComponentChildren } from 'preact';
import { inPlainWords } from '../../plain-words.ts';

import { type Resource, reloadAll } from '../hooks/resource.ts';
import { Button } from './button.tsx';
import { Icon } from './icon.tsx';

export type Tone = 'green' | 'amber' | 'plum' | 'red' | 'grey';

interface EmptyProps {
  icon: IconNode;
  title: string;
  text?: ComponentChildren;
  tone?: Tone;
  children?: ComponentChildren;
}

export function Empty({ icon, title, text, tone = 'green', children }: EmptyProps) {
  return (
    <div class="empty">
      <span class={`emblem ${tone}`}>
        <Icon of={icon} size={20} />
      </span>
      <h3>{title}</h3>
      {text && <p class="soft">{text}</p>}
      {children && <div class="row">{children}</div>}
    </div>
  );
}

export function Waiting({ text = 'Loading' }: { text?: string }) {
  return (
    <p class="waiting" role="status">
      <span class="spinner" /> {text}…
    </p>
  );
}

/** Shows a resource, or that it is loading, or why it failed. */
export function Loaded<T>({ from, children }: { from: Resource<T>; children(value: T): ComponentChildren }) {
  if (!from.error) return from.value === undefined ? <Waiting /> : children(from.value);
  return (
    <Empty icon={CircleAlert} tone="red" title="This didn't load" text={inPlainWords(from.error)}>
      <Button label="Try again" onPress={reloadAll} />
    </Empty>
  );
}

export function Chip({ tone, icon, text }: { tone: Tone; icon?: IconNode; text: string }) {
  return (
    <span class={`chip ${tone}`}>
      {icon ? <Icon of={icon} size={12} /> : <i class="dot" />}
      {text}
    </span>
  );
}
