import { javascript } from '@codemirror/lang-javascript';
import { basicSetup, EditorView } from 'codemirror';
import { addSaveButton, app } from '../client.js';

app.innerHTML = '<h1>Script</h1>';
const view = new EditorView({
  parent: app,
  doc: 'function old() {\n  return 1;\n}\n',
  extensions: [
    basicSetup,
    javascript(),
    EditorView.contentAttributes.of({ 'aria-label': 'Code' }),
    EditorView.theme({ '&': { height: '320px', border: '1px solid' } }),
  ],
});
addSaveButton('documents', () => ({ text: view.state.doc.toString() }));
