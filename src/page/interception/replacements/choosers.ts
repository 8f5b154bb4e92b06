import { replace, replaceBuiltIn, type Scope } from './replace.ts';

let answerPicker: ((files: File[]) => void) | undefined;

/** The page gets a copy of the file, so it cannot write to the one on disk. */
function readOnlyHandleTo(file: File, { view }: Scope): object {
  const permission = async ({ mode = 'read' } = {}) => (mode === 'read' ? 'granted' : 'denied');
  const members = {
    kind: 'file',
    name: file.name,
    getFile: async () => file,
    isSameEntry: async (other: object) => other === handle,
    queryPermission: permission,
    requestPermission: permission,
    createWritable: () => Promise.reject(new DOMException('The file is read-only.', 'NotAllowedError')),
  };
  const handle = Object.create(view.FileSystemFileHandle.prototype, Object.getOwnPropertyDescriptors(members));
  return handle;
}

/** The file input that a click on the element would open. */
function inputOpenedBy(element: unknown): HTMLInputElement | undefined {
  const { localName, control } = Object(element);
  const input = localName === 'label' ? control : element;
  return input?.localName === 'input' && input.type === 'file' && !input.matches(':disabled') ? input : undefined;
}

export function replaceChoosers(scope: Scope): void {
  const { view, ask, signal } = scope;
  const announceClickOn = (element: unknown) => {
    const input = inputOpenedBy(element);
    return input && ask({ kind: 'inputClick' }, input);
  };
  replace(signal, view.HTMLElement.prototype, 'click', (callOriginal, _, self) => {
    announceClickOn(self);
    return callOriginal();
  });
  for (const { prototype } of [view.HTMLInputElement, view.HTMLLabelElement]) {
    replace(signal, prototype, 'dispatchEvent', (callOriginal, args, self) => {
      const event = args[0] as MouseEvent;
      if (event?.type === 'click' && 'button' in event && announceClickOn(self) && !event.cancelable) {
        // The library can keep the chooser back only by cancelling the click.
        args[0] = new view.MouseEvent('click', { bubbles: event.bubbles, composed: event.composed, cancelable: true });
      }
      return callOriginal();
    });
  }
  replace(signal, view.HTMLInputElement.prototype, 'showPicker', (callOriginal, _, self) => {
    const input = inputOpenedBy(self);
    return input && ask({ kind: 'chooser' }, input) ? undefined : callOriginal();
  });
  replaceBuiltIn(scope, 'showOpenFilePicker', (callOriginal, [options]) => {
    if (!ask({ kind: 'chooser', multiple: Boolean(Object(options).multiple) })) return callOriginal();
    return new Promise((resolve, reject) => {
      answerPicker = (files) => resolve(files.map((file) => readOnlyHandleTo(file, scope)));
      signal.addEventListener('abort', () => reject(new DOMException('The user aborted a request.', 'AbortError')));
    });
  });
}

/** A file that a script has made has no entry or handle that works, and many drop zones read a file only through those. */
export function replaceDroppedFiles(scope: Scope): void {
  const { prototype } = scope.view.DataTransferItem;
  replace(scope.signal, prototype, 'webkitGetAsEntry', (callOriginal, _, self) => {
    const file = (self as DataTransferItem).getAsFile();
    if (!file) return callOriginal();
    const { name } = file;
    const read = (give: (file: File) => void) => queueMicrotask(() => give(file));
    return { isFile: true, isDirectory: false, name, fullPath: `/${name}`, file: read };
  });
  replace(scope.signal, prototype, 'getAsFileSystemHandle', (callOriginal, _, self) => {
    const file = (self as DataTransferItem).getAsFile();
    return file ? Promise.resolve(readOnlyHandleTo(file, scope)) : callOriginal();
  });
}

export function pickFilesOf(input: HTMLInputElement): void {
  answerPicker?.([...(input.files ?? [])]);
}
