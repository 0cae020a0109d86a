import type { IconNode } from 'lucide';
import type { ComponentChildren } from 'preact';
import type { ComputerHandle } from '../../../sdk/browser.ts';
import type { Resource } from '../hooks/resource.ts';
import { Icon } from '../ui/icon.tsx';
import { Loaded } from '../ui/states.tsx';

export interface PanelProps {
  computer: ComputerHandle;
  running: boolean;
}

interface Props<Item> {
  title: string;
  action?: ComponentChildren;
  from: Resource<Item[]>;
  /** Shown in place of an empty list. */
  none: string;
  children(item: Item): ComponentChildren;
}

export function ListPanel<Item>({ title, action, from, none, children }: Props<Item>) {
  return (
    <section class="panel" aria-label={title}>
      <div class="toolbar">
        <h3>{title}</h3>
        {action}
      </div>
      <Loaded from={from}>
        {(items) =>
          items.length ? <ul class="entries">{items.map(children)}</ul> : <p class="soft none">{none}</p>
        }
      </Loaded>
    </section>
  );
}

export function Row({
  icon,
  name,
  detail,
  children,
}: {
  icon: IconNode;
  name: string;
  detail: string;
  children?: ComponentChildren;
}) {
  return (
    <li>
      <span class="name">
        <Icon of={icon} /> <span class="clip">{name}</span> <span class="soft clip">{detail}</span>
      </span>
      {children}
    </li>
  );
}
