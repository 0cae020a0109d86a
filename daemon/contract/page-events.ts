// What a page does that its DOM doesn't show. The extension's script in the page's world raises these as DOM events.

export const PAGE_EVENT = 'conifer-event';

/** The page can forge one, so it is no more than the page's word. */
export interface PageEvent {
  kind: 'print' | 'print-frame' | 'copy' | 'error' | 'refused' | 'passkey';
  text: string;
}
