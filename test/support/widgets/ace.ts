import ace from 'ace-builds';
import 'ace-builds/src-noconflict/mode-javascript.js';

document.querySelector('main').innerHTML = '<div id="editor" style="width: 600px; height: 200px"></div>';
const editor = ace.edit('editor', { mode: 'ace/mode/javascript', useWorker: false });
editor.session.setValue(window.initial ?? 'old');

Object.assign(window, { editor, content: () => editor.getValue() });
