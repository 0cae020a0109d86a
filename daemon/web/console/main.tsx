import '../theme/base.css';
import '../theme/notice.css';
import './styles/index.css';
import { render } from 'preact';
import { App } from './app.tsx';

const root = document.createElement('div');
document.body.prepend(root);
render(<App />, root);
