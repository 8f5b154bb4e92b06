import ace from 'ace-builds';
import 'ace-builds/src-noconflict/mode-javascript.js';

const holder = Object.assign(document.querySelector('main'), { id: 'editor' });
Object.assign(holder.style, { width: '600px', height: '200px' });
const editor = ace.edit(holder, { mode: 'ace/mode/javascript', useWorker: false });
editor.session.setValue(window.initial ?? 'old');

const { doc } = editor.session;
Object.assign(window, {
  content: () => editor.getValue(),
  selection: () => [editor.selection.getAnchor(), editor.getCursorPosition()].map((at) => doc.positionToIndex(at)),
  select(anchor, head) {
    editor.selection.moveToPosition(doc.indexToPosition(anchor));
    editor.selection.selectToPosition(doc.indexToPosition(head));
  },
});
