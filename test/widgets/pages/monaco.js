import * as monaco from 'monaco-editor';
import { addSaveButton, app } from '../client.js';

// Editing needs no worker, and this one never answers.
self.MonacoEnvironment = { getWorker: () => new Worker('data:text/javascript,') };
app.innerHTML = '<h1>Script</h1><div style="height: 320px; border: 1px solid"></div>';
const editor = monaco.editor.create(app.lastElementChild, {
  value: 'function old() {\n  return 1;\n}\n',
  language: 'javascript',
  // With ?textarea, it takes input as its older releases do.
  editContext: location.search !== '?textarea',
});
addSaveButton('documents', () => ({ text: editor.getValue() }));
