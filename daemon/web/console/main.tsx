import '../theme/base.css';
import '../theme/notice.css';
import './styles/index.css';
import { render } from 'preact';
import { key, linkProblem } from './account.ts';
import { App } from './app.tsx';
import { SignedOut } from './signed-out.tsx';

render(
  key ? <App /> : <SignedOut problem={linkProblem} />,
  document.body.insertBefore(document.createElement('div'), document.body.firstChild),
);
