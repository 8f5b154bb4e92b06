import { ToolError } from '../../core/errors.ts';
import { isShown } from '../dom/names.ts';
import { closest, is, isWholePage, matches, selfAndAncestorsOf, suppress } from '../dom/nodes.ts';
import { roleOf } from '../dom/roles.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { briefDescriptionOf, needsDevTools, wrongKind } from '../errors.ts';
import { interceptor } from '../interception/interceptor-link.ts';
import type { Point, Target, UploadedFile } from '../protocol.ts';
import { addHint } from '../result-extras.ts';
import { sightingOf } from '../selectors/hints.ts';
import { type Action, NOT_READ_BACK, pauseWhile, type Steps } from './action.ts';
import { clickablePointOf, prepareClick, requireEnabled } from './actionability.ts';
import type { Activity } from './activity.ts';
import { type Chooser, isFileInput } from './chooser-watcher.ts';
import { clickElement } from './click.ts';
import { dropFiles } from './file-drop.ts';

const MAX_WRAPPER_DEPTH = 3;

const NAME_THE_INPUT = 'Name the button that opens the chooser, a drop zone, or the input itself, which may be hidden';

/** The host reads this, because DevTools sets files through a handle to the input. */
export let uploadInput: HTMLInputElement | undefined;

type UploadArgs = Target & { files: UploadedFile[] };

/** The only file input in the element, or else in one of the few elements around it. */
function onlyInputNear(element: Element, depth = MAX_WRAPPER_DEPTH): HTMLInputElement | undefined {
  const wrappers = [...selfAndAncestorsOf(element)].slice(0, depth);
  for (const wrapper of wrappers.filter((each) => !isWholePage(each))) {
    const [input, ...others] = selectEverywhere<HTMLInputElement>('input[type=file]', wrapper);
    if (input && others.length === 0) return input;
  }
  return undefined;
}

function isButton(element: Element): boolean {
  return /^(?:button|link|menuitem)$/.test(roleOf(element) ?? '') || closest(element, 'button, a[href]') !== undefined;
}

/** The input that the element stands for, where a click could tell no more or would do something else. */
function evidentInputFor(element: Element): HTMLInputElement | undefined {
  const named = is(element, 'label') ? (element.control ?? element) : element;
  if (isFileInput(named)) return named;
  if (matches(named, 'input, select') && !isButton(named))
    throw wrongKind(element, `not a file input. ${NAME_THE_INPUT}`);
  const input = onlyInputNear(element);
  if (!input || input === onlyInputNear(element, 1) || !isShown(element)) return input;
  if (!isButton(element)) return isShown(input) ? undefined : input;
  const { type, form } = element as HTMLButtonElement;
  return form && type === 'submit' ? input : undefined;
}

function findReceiver(element: Element): { input: HTMLInputElement } | { at: Point } {
  const input = evidentInputFor(element);
  if (!input) return prepareClick(element);
  requireEnabled(input);
  return { input };
}

function* giveTo(action: Action, activity: Activity, chooser: Chooser, files: UploadedFile[], matched: number) {
  if (files.length > 1 && !chooser.multiple) {
    const message = `This input takes one file, not ${files.length}.`;
    throw new ToolError('value_rejected', message, { matched }).because({ code: 'too_many_files' });
  }
  const input = chooser.input ?? Object.assign(document.createElement('input'), { type: 'file', multiple: true });
  const selectedFiles = () => [...(input.files ?? [])].map(({ name, size }) => ({ name, size }));
  let received: ReturnType<typeof selectedFiles> | undefined;
  // Many pages empty the input as soon as they have read it.
  const noteReceived = () => {
    received ??= selectedFiles();
  };
  activity.on('input', noteReceived);
  activity.listen(input, 'input', noteReceived);
  uploadInput = input;
  action.partialResult = uncheckedResult(files, matched);
  yield* action.perform({ kind: 'files', files }, input);
  if (!chooser.input) interceptor.pickFilesOf(input);
  yield* action.settle();

  received ??= selectedFiles();
  if (received.length !== files.length) {
    throw new ToolError('value_rejected', 'The input did not take the files.', { actual: received, matched });
  }
  if (selectedFiles().length === 0) action.notes.add('The page emptied the input after it was given the files.');
  return { files: received, matched };
}

function uncheckedResult(files: UploadedFile[], matched: number) {
  return { files: files.map(({ name }) => ({ name })), matched, ...NOT_READ_BACK };
}

function noChooser(element: Element): ToolError {
  if (interceptor.isRunning) {
    return wrongKind(
      element,
      `not a file input or a drop zone, and a click on it opened no chooser. ${NAME_THE_INPUT}`,
    );
  }
  return needsDevTools(
    `${briefDescriptionOf(element)} was clicked, but this page's Content Security Policy hides any chooser whose input ` +
      'is outside the document, so no file was given.',
  );
}

export function* upload(action: Action, args: UploadArgs) {
  const { files } = args;
  const found = yield* action.waitForTarget(args, findReceiver);
  const { element, matched } = found;
  const activity = action.beforeInput('input' in found ? found.input : element, args);
  const giveToInput = (input: HTMLInputElement) =>
    giveTo(action, activity, { input, multiple: input.multiple }, files, matched);
  addHint(args.selector, 'input' in found ? { field: 'file' } : { upload: 'chooser' });
  if ('input' in found) return yield* giveToInput(found.input);

  const { choosers } = activity.interception;
  const endsAt = Date.now() + action.options.timeoutMs;
  function* drop(): Steps<boolean> {
    const at = clickablePointOf(element);
    if (!at) return false;
    addHint(args.selector, { upload: 'drop' });
    return yield* dropFiles(action, activity, { element, at }, files, uncheckedResult(files, matched));
  }
  choosers.isExpected = true;
  // The button may turn out to be the one that sends a form, which nobody asked for.
  activity.on('submit', (event) => {
    if (choosers.chooser || action.partialResult || activity.input.isPersonActing) return;
    suppress(event);
  });
  yield* clickElement(action, activity, element, found);
  if (!choosers.chooser) yield* action.settle();
  // A button may open its chooser only after a request, and a page may take a drop anywhere, for some other purpose.
  yield* pauseWhile(() => !choosers.chooser && isButton(element), endsAt);
  const nearInput = onlyInputNear(element);
  if (!choosers.chooser && !(nearInput && isButton(element)) && (yield* drop())) {
    return { files: files.map(({ name, size }) => ({ name, size })), matched };
  }
  action.partialResult = undefined;
  if (!nearInput) yield* pauseWhile(() => !choosers.chooser, endsAt);
  addHint(args.selector, { upload: 'chooser' });
  if (choosers.chooser) return yield* giveTo(action, activity, choosers.chooser, files, matched);
  if (!nearInput) {
    const changes = action.baseline?.changesSince(activity.changedElements);
    throw noChooser(element).with({ matched, changes });
  }
  requireEnabled(nearInput);
  addHint(args.selector, { field: 'file', control: sightingOf(nearInput) });
  return yield* giveToInput(nearInput);
}
