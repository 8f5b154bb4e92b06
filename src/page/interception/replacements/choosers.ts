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

export function replaceChoosers(scope: Scope): void {
  const { view, ask, signal } = scope;
  const { prototype } = view.HTMLInputElement;
  const opensChooser = (self: unknown) =>
    (self as HTMLInputElement).type === 'file' && !(self as Element).matches(':disabled');
  replace(signal, prototype, 'click', (callOriginal, _, self) => {
    if (opensChooser(self)) ask({ kind: 'inputClick' }, self as Element);
    return callOriginal();
  });
  replace(signal, prototype, 'dispatchEvent', (callOriginal, args, self) => {
    const event = args[0] as MouseEvent;
    const isClick = event?.type === 'click' && 'button' in event && opensChooser(self);
    if (isClick && ask({ kind: 'inputClick' }, self as Element) && !event.cancelable) {
      // The library can keep the chooser back only by cancelling the click.
      args[0] = new view.MouseEvent('click', { bubbles: event.bubbles, composed: event.composed, cancelable: true });
    }
    return callOriginal();
  });
  replace(signal, prototype, 'showPicker', (callOriginal, _, self) => {
    const isTaken = opensChooser(self) && ask({ kind: 'chooser' }, self as Element);
    return isTaken ? undefined : callOriginal();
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
