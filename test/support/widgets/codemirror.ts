import { basicSetup, EditorView } from 'codemirror';

const view = new EditorView({
  doc: window.initial ?? 'old',
  extensions: [basicSetup, EditorView.contentAttributes.of({ id: 'editor' })],
  parent: document.querySelector('main'),
});

Object.assign(window, {
  content: () => view.state.doc.toString(),
  selection: () => [view.state.selection.main.anchor, view.state.selection.main.head],
  select: (anchor, head) => view.dispatch({ selection: { anchor, head } }),
});
