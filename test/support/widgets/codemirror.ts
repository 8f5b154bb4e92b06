import { EditorView, minimalSetup } from 'codemirror';

const view = new EditorView({
  doc: 'old',
  extensions: [minimalSetup, EditorView.contentAttributes.of({ id: 'editor' })],
  parent: document.querySelector('main'),
});

Object.assign(window, { content: () => view.state.doc.toString() });
