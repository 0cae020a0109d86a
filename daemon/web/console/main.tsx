import '../theme/base.css';
import '../theme/notice.css';
import './styles/index.css';
import { render } from 'preact';
import { App } from './app.tsx';

// A file that misses its place would replace the console.
for (const type of ['dragover', 'drop'] as const)
  addEventListener(type, (event) => {
    if (
      !event.dataTransfer?.types.includes('Files') ||
      event.defaultPrevented ||
      event.target instanceof HTMLInputElement
    )
      return;
    event.preventDefault();
    event.dataTransfer.dropEffect = 'none';
  });

const root = document.createElement('div');
document.body.prepend(root);
render(<App />, root);
