import { registerRichText } from '@lexical/rich-text';
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from 'lexical';

const root = Object.assign(document.createElement('div'), { id: 'editor', contentEditable: 'true' });
document.querySelector('main').append(root);

const editor = createEditor();
editor.setRootElement(root);
registerRichText(editor);
editor.update(() => $getRoot().append($createParagraphNode().append($createTextNode('old'))), { discrete: true });

function paragraphs() {
  return $getRoot()
    .getChildren()
    .map((paragraph) => paragraph.getTextContent());
}

Object.assign(window, { content: () => editor.getEditorState().read(paragraphs).join('\n') });
