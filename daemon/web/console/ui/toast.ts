const SHOWN_MS = { news: 3500, failure: 10_000 };

const shelf = document.body.appendChild(document.createElement('div'));
shelf.className = 'toasts';
shelf.role = 'status';

export function toast(text: string, kind: keyof typeof SHOWN_MS = 'news'): void {
  const note = shelf.appendChild(document.createElement('p'));
  note.className = kind;
  note.textContent = text;
  note.addEventListener('click', () => note.remove());
  setTimeout(() => note.remove(), SHOWN_MS[kind]);
}
