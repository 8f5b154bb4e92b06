import CodeMirror from 'codemirror5';
import 'codemirror5/addon/edit/closebrackets.js';
import 'codemirror5/lib/codemirror.css';
import 'codemirror5/mode/javascript/javascript.js';

const editor = CodeMirror(document.querySelector('main'), {
  value: window.initial ?? 'old',
  mode: 'javascript',
  autoCloseBrackets: true,
  lineNumbers: true,
});
editor.getWrapperElement().id = 'editor';

Object.assign(window, {
  content: () => editor.getValue(),
  selection: () => ['anchor', 'head'].map((end) => editor.indexFromPos(editor.getCursor(end))),
  select: (anchor, head) => editor.setSelection(editor.posFromIndex(anchor), editor.posFromIndex(head)),
});
