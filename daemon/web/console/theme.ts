const STORED = 'conifer-theme';
const { dataset } = document.documentElement;

dataset.theme = localStorage.getItem(STORED) ?? 'system';

/** Goes to the opposite of the system's theme, or back to following it. */
export function switchTheme(): void {
  const opposite = matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';
  dataset.theme = dataset.theme === opposite ? 'system' : opposite;
  localStorage.setItem(STORED, dataset.theme);
}
