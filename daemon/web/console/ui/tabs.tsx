import type { IconNode } from 'lucide';
import { useEffect, useRef } from 'preact/hooks';
import { Icon } from './icon.tsx';

interface Props<Name extends string> {
  label: string;
  tabs: Record<Name, IconNode>;
  selected: NoInfer<Name>;
  onSelect(name: NoInfer<Name>): void;
}

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Tabs<Name extends string>({ label, tabs, selected, onSelect }: Props<Name>) {
  const entries = Object.entries(tabs) as [Name, IconNode][];
  const list = useRef<HTMLDivElement>(null);
  // On a phone the row is wider than the screen.
  useEffect(() => {
    const tab = list.current?.querySelector<HTMLElement>('[aria-selected=true]');
    if (tab)
      list.current?.scrollTo({
        left: tab.offsetLeft - list.current.offsetLeft - list.current.clientWidth / 3,
      });
  }, [selected]);
  const move = (event: KeyboardEvent, index: number) => {
    const step = STEPS[event.key];
    if (!step) return;
    const buttons = (event.currentTarget as Element).parentElement?.querySelectorAll('button');
    const next = buttons?.[(index + step + entries.length) % entries.length];
    next?.focus();
    next?.click();
  };
  return (
    <div ref={list} class="tabs" role="tablist" aria-label={label}>
      {entries.map(([name, icon], index) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === selected}
          tabIndex={name === selected ? 0 : -1}
          onClick={() => onSelect(name)}
          onKeyDown={(event) => move(event, index)}
        >
          <Icon of={icon} size={15} />
          {name.charAt(0).toUpperCase() + name.slice(1)}
        </button>
      ))}
    </div>
  );
}
