import { elementsIn, shadowOf } from './tree.ts';

/** Calls back at the next change, in the document or in a shadow tree. The result gives up. */
export function atNextChange(callback: () => void): () => void {
  const observer = new MutationObserver(() => {
    observer.disconnect();
    callback();
  });
  const everything = { subtree: true, childList: true, characterData: true, attributes: true };
  for (const root of [document, ...elementsIn().flatMap((element) => shadowOf(element) ?? [])])
    observer.observe(root, everything);
  return () => observer.disconnect();
}
