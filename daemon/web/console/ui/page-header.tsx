import type { ComponentChildren } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { href } from '../hooks/route.ts';

interface Props {
  title: string;
  /** The Computer that this page is part of. */
  within?: string;
  status?: ComponentChildren;
  detail?: ComponentChildren;
  children?: ComponentChildren;
}

export function PageHeader({ title, within, status, detail, children }: Props) {
  useLayoutEffect(() => {
    document.title = [title, within, 'Conifer'].filter(Boolean).join(' · ');
    return () => {
      document.title = 'Conifer';
    };
  }, [title, within]);
  return (
    <header class="page-header">
      <div>
        <div class="row">
          {within && (
            <a class="crumb clip" href={href(within)}>
              {within}
            </a>
          )}
          <h1 class="clip">{title}</h1>
          {status}
        </div>
        {detail && <p class="soft clip">{detail}</p>}
      </div>
      <div class="row actions">{children}</div>
    </header>
  );
}
