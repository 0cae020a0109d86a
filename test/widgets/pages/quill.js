import Quill from 'quill';
import 'quill/dist/quill.snow.css';
import { addSaveButton, app } from '../client.js';

app.innerHTML = '<h1>Article</h1><div style="height: 240px"><p>An <b>old</b> draft.</p></div>';
const quill = new Quill(app.lastElementChild, { theme: 'snow' });
// Quill ends every document with a line break.
addSaveButton('documents', () => ({ text: quill.getText().slice(0, -1), html: quill.getSemanticHTML() }));
