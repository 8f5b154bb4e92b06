import { baseKeymap } from 'prosemirror-commands';
import { keymap } from 'prosemirror-keymap';
import { schema } from 'prosemirror-schema-basic';
import { EditorState } from 'prosemirror-state';
import { EditorView } from 'prosemirror-view';

const doc = schema.node('doc', null, schema.node('paragraph', null, schema.text('old')));
const view = new EditorView(document.querySelector('main'), {
  state: EditorState.create({ doc, plugins: [keymap(baseKeymap)] }),
  attributes: { id: 'editor' },
});
view.dom.style.whiteSpace = 'pre-wrap';

Object.assign(window, { content: () => view.state.doc.textBetween(0, view.state.doc.content.size, '\n', '\n') });
