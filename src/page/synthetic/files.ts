import { fromBase64 } from '../base64.ts';
import { elementAt, pointInView } from '../dom/geometry.ts';
import { fire, viewOf } from '../dom/nodes.ts';
import type { Gesture, UploadedFile } from '../protocol.ts';
import { fireInputAndChange } from './editing.ts';

function transferOf(files: UploadedFile[], receiver: Element): DataTransfer {
  const { DataTransfer, File } = viewOf(receiver);
  const transfer = new DataTransfer();
  for (const { name, type, base64 = '' } of files) {
    transfer.items.add(new File([fromBase64(base64)], name, { type }));
  }
  return transfer;
}

export function giveFiles(input: HTMLInputElement, files: UploadedFile[]): void {
  input.files = transferOf(files, input).files;
  fireInputAndChange(input);
}

/** The element that files are being dragged over. */
let entered: Element | undefined;

export function dispatchFileDrag({ phase, at, files }: Extract<Gesture, { kind: 'fileDrag' }>, subject: Element): void {
  const fireDrag = (target: Element, type: string) => {
    const view = viewOf(target);
    const { x, y } = pointInView(view, at);
    // Until the drop, a page is shown only how many files there are, and of which types.
    const shown = type === 'drop' ? files : files.map((file) => ({ ...file, base64: '' }));
    const init = { view, clientX: x, clientY: y, dataTransfer: transferOf(shown, target) };
    fire(target, new view.DragEvent(type, { ...init, bubbles: true, cancelable: true, composed: true }));
  };
  const previous = phase === 'dragEnter' ? undefined : entered;
  if (phase === 'drop' || phase === 'dragCancel') {
    entered = undefined;
    fireDrag(previous ?? subject, phase === 'drop' ? 'drop' : 'dragleave');
    return;
  }
  entered = elementAt(at) ?? subject;
  if (entered !== previous) fireDrag(entered, 'dragenter');
  if (entered !== previous && previous) fireDrag(previous, 'dragleave');
  fireDrag(entered, 'dragover');
}
