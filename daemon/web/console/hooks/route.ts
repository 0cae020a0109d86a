import { useEffect, useState } from 'preact/hooks';
import { reloadAll } from './resource.ts';

/** The console's address for a view. It lives in the fragment, so that no path collides with the API's. */
export function href(...parts: string[]): string {
  return `#/${parts.map(encodeURIComponent).join('/')}`;
}

export function go(...parts: string[]): void {
  location.hash = href(...parts);
}

/** Goes to something that was just made, once the page knows of it. */
export async function goWhenLoaded(...parts: string[]): Promise<void> {
  await reloadAll();
  go(...parts);
}

function current(): string[] {
  if (!location.hash.startsWith('#/')) return [];
  // Names are plain ASCII, so whatever else is typed here matches nothing and needs no decoding.
  return location.hash.slice(2).split('/').filter(Boolean);
}

export function useRoute(): string[] {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const update = () => setRoute(current());
    addEventListener('hashchange', update);
    // An effect runs some time after the first drawing.
    update();
    return () => removeEventListener('hashchange', update);
  }, []);
  return route;
}
