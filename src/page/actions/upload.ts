import { ToolError } from '../../core/errors.ts';
import { bodyOf, is, selfAndAncestorsOf } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { wrongKind } from '../errors.ts';
import type { Target, UploadedFile } from '../protocol.ts';
import { type Action, NOT_READ_BACK, type Steps } from './action.ts';
import { requireEnabled } from './actionability.ts';

const MAX_WRAPPER_DEPTH = 3;
/** The host reads this, because DevTools sets files through a handle to the input. */
export let uploadInput: HTMLInputElement | undefined;

/** Pages hide the input behind a label, a button or a drop zone. */
function fileInputFor(element: Element): HTMLInputElement {
  const named = is(element, 'label') ? (element.control ?? element) : element;
  if (is(named, 'input') && named.type === 'file') return named;
  const wrappers = is(named, 'input') ? [] : [...selfAndAncestorsOf(element)].slice(0, MAX_WRAPPER_DEPTH);
  for (const wrapper of wrappers.filter((each) => each !== bodyOf(document) && each !== document.documentElement)) {
    const [input, ...others] = selectEverywhere<HTMLInputElement>('input[type=file]', wrapper);
    if (input && others.length === 0) return input;
  }
  throw wrongKind(element, 'not a file input. Name the input itself, which may be hidden: input[type=file]');
}

export function* upload(action: Action, args: Target & { files: UploadedFile[] }): Steps<object> {
  const { files } = args;
  const { input, matched } = yield* action.waitForTarget(args, (element) => {
    const input = fileInputFor(element);
    requireEnabled(input);
    return { input };
  });
  if (files.length > 1 && !input.multiple) {
    const message = `This input takes one file, not ${files.length}.`;
    throw new ToolError('value_rejected', message, { matched }).because({ code: 'too_many_files' });
  }
  const selectedFiles = () => [...(input.files ?? [])].map(({ name, size }) => ({ name, size }));
  let received: ReturnType<typeof selectedFiles> | undefined;
  // Many pages empty the input as soon as they have read it.
  action.beforeInput(input, args).on('input', () => {
    received ??= selectedFiles();
  });
  uploadInput = input;
  action.partialResult = { files: files.map(({ name }) => ({ name })), matched, ...NOT_READ_BACK };
  yield* action.perform({ kind: 'files', files }, input);
  yield* action.settle();

  received ??= selectedFiles();
  if (received.length !== files.length) {
    throw new ToolError('value_rejected', 'The input did not take the files.', { actual: received, matched });
  }
  if (selectedFiles().length === 0) action.notes.add('The page emptied the input after it was given the files.');
  return { files: received, matched };
}
