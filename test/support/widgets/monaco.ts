import { editor as monaco } from 'monaco-editor';

const holder = Object.assign(document.querySelector('main'), { id: 'editor' });
Object.assign(holder.style, { width: '600px', height: '200px' });
const editor = monaco.create(holder, { value: window.initial ?? 'old', ariaLabel: 'Source', ...window.options });

Object.assign(window, { editor, content: () => editor.getValue() });
