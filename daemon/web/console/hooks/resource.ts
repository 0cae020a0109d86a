import { type Inputs, useEffect, useState } from 'preact/hooks';

export interface Resource<T> {
  /** The last answer. It stays through a later failure. */
  value?: T;
  error?: unknown;
}

const shown = new Set<() => Promise<void>>();

/** Has everything on the page load again. Every action ends with this. */
export async function reloadAll(): Promise<void> {
  await Promise.all([...shown].map((refresh) => refresh()));
}

/** Loads a value: again after each action, and every `everyMs` for as long as the page is visible. */
export function useResource<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: Inputs,
  everyMs?: number,
): Resource<T> {
  const [state, setState] = useState<Resource<T>>({});

  useEffect(() => {
    const end = new AbortController();
    const { signal } = end;
    let timer: number | undefined;
    let latest = 0;
    const refresh = async () => {
      clearTimeout(timer);
      const turn = ++latest;
      const outcome = await load(signal).then(
        (value) => ({ value, error: undefined }),
        (error: unknown) => ({ error }),
      );
      if (signal.aborted || turn !== latest) return;
      setState((before) => ({ ...before, ...outcome }));
      if (everyMs) timer = setTimeout(refreshIfSeen, everyMs);
    };
    const refreshIfSeen = () => void (document.hidden || refresh());
    document.addEventListener('visibilitychange', refreshIfSeen, { signal });
    shown.add(refresh);
    setState({});
    void refresh();
    return () => {
      end.abort();
      shown.delete(refresh);
      clearTimeout(timer);
    };
  }, inputs);

  return state;
}
