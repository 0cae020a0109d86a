import { Editor } from '@tiptap/core';
import StarterKit from '@tiptap/starter-kit';
import { addSaveButton, app } from '../client.js';

app.innerHTML = '<h1>Article</h1><div style="border: 1px solid"></div>';
const editor = new Editor({
  element: app.lastElementChild,
  extensions: [StarterKit],
  content: '<p>An <b>old</b> draft.</p>',
  editorProps: { attributes: { role: 'textbox', 'aria-label': 'Body' } },
});
addSaveButton('documents', () => ({
  text: editor.getText({ blockSeparator: '\n' }),
  html: editor.getHTML(),
}));
