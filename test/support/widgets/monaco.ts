import { editor as monaco, Selection } from 'monaco-editor';

const holder = Object.assign(document.querySelector('main'), { id: 'editor' });
Object.assign(holder.style, { width: '600px', height: '200px' });
const editor = monaco.create(holder, {
  value: window.initial ?? 'old',
  ariaLabel: 'Source',
  autoClosingBrackets: 'always',
  ...window.options,
});

const model = editor.getModel();
Object.assign(window, {
  content: () => editor.getValue(),
  rebuild: (text) => editor.setModel(monaco.createModel(text)),
  onEdit: (listener) => model.onDidChangeContent(listener),
  selection: () => [editor.getSelection().getSelectionStart(), editor.getPosition()].map((at) => model.getOffsetAt(at)),
  select: (anchor, head) =>
    editor.setSelection(Selection.fromPositions(model.getPositionAt(anchor), model.getPositionAt(head))),
});
