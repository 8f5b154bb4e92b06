import { isDeepStrictEqual } from 'node:util';
import type { ListInput } from '../../page/protocol.ts';
import { wasSeen } from '../hints.ts';
import { ACTION_TIMEOUT_MS } from '../runner/healing.ts';
import { awaited, callCode, hasVariable, listCode, objectCode, textCode } from './code.ts';
import type { Args, StepContext } from './context.ts';
import { chooseOption, setField } from './helpers.ts';
import { locateSighting, rootOf } from './locators.ts';

/** The End key stops at the end of a line, and on macOS it scrolls. This sends the page no key at all. */
const CARET_TO_END = "() => getSelection().modify('move', 'forward', 'documentboundary')";

function inputStatement(context: StepContext, target: Args, input: ListInput): string {
  if (input.kind === 'open') return context.act(context.control(target), 'click');
  if (input.kind === 'type') return context.act(context.control(target), 'fill', textCode(input.text));
  const option = locateSighting(context.page, input.on, context.hintFor(target.selector));
  return context.act(option, 'click', undefined, {
    modifiers: input.kind === 'toggle' ? "['ControlOrMeta']" : undefined,
  });
}

/** The name of an option that comes from a variable may differ from the one that was seen, so only the way is kept. */
function drawnListStatements(context: StepContext, target: Args, name: string): string[] {
  const hint = context.hintFor(target.selector);
  const seen: ListInput[] = hint.choices?.[0]?.inputs ?? [{ kind: 'open' }];
  const opening = seen.filter(({ kind }) => kind === 'open' || kind === 'type');
  const option = `${rootOf(context.page, hint)}.getByRole('option', { name: ${textCode(name)}, exact: true })`;
  return [
    ...opening.map((input) => inputStatement(context, target, 'text' in input ? { ...input, text: name } : input)),
    context.act(option, 'click'),
  ];
}

export function choiceStatements(context: StepContext, target: Args, option: unknown): string[] {
  const hint = context.hintFor(target.selector);
  const names = [option].flat().map(String);
  const choice = hint.choices?.find((each) => isDeepStrictEqual(each.names, names));
  if (choice?.inputs) return choice.inputs.map((input) => inputStatement(context, target, input));
  if (hint.field === 'dropdown' && wasSeen(hint)) {
    return names.flatMap((name) => drawnListStatements(context, target, name));
  }
  const by = choice?.values ? 'value' : target.by;
  if (hint.field !== 'select' && !by && !Array.isArray(option)) {
    const timing = objectCode({ timeout: context.timeout });
    return [awaited(chooseOption.name, context.control(target), textCode(option), timing)];
  }
  const items = (choice?.values ?? names).map((name) => (by ? `{ ${by}: ${textCode(name)} }` : textCode(name)));
  return [context.act(context.control(target), 'selectOption', Array.isArray(option) ? listCode(items) : items[0])];
}

export function fillStatements(context: StepContext, target: Args): string[] {
  const { field } = context.hintFor(target.selector);
  const value = String(target.value);
  const control = context.control(target);
  if (field === 'text') return [context.act(control, 'fill', textCode(value))];
  if (field === 'select' || field === 'dropdown') return choiceStatements(context, target, value);
  if (field === 'checkbox' && hasVariable(value))
    return [context.act(control, 'setChecked', `${textCode(value)} === 'true'`)];
  if (field === 'checkbox') return [context.act(control, value.trim().toLowerCase() === 'true' ? 'check' : 'uncheck')];
  return [awaited(setField.name, control, textCode(value), objectCode({ timeout: context.timeout }))];
}

export function typeStatements(context: StepContext): string[] {
  const { selector, text, clear, delay_ms } = context.args;
  const { page } = context;
  const delay = delay_ms as number | undefined;
  if (!selector) {
    const clearing = clear ? [context.act(`${page}.locator(':focus')`, 'clear')] : [];
    return [...clearing, awaited(`${page}.keyboard.type`, textCode(text), objectCode({ delay }))];
  }
  const field = context.control();
  // Playwright's timeout covers the typing too, where a flow's covers only the wait for the field.
  const typingMs = (delay ?? 0) * String(text).length;
  const timeout = typingMs > 0 ? typingMs + (context.timeout ?? ACTION_TIMEOUT_MS) : context.timeout;
  const typing = awaited(`${field}.pressSequentially`, textCode(text), objectCode({ delay, timeout }));
  if (clear) return [context.act(field, 'clear'), typing];
  if (context.hintFor(selector).empty) return [typing];
  return [context.act(field, 'focus'), awaited(`${field}.evaluate`, CARET_TO_END), typing];
}

export function uploadStatements(context: StepContext): string[] {
  const { args, page } = context;
  const { field, upload } = context.hintFor(args.selector);
  const files = listCode((args.paths as string[]).map(textCode));
  const seemsToBeButton = /(?:^|\s)(?:role=button|text=|button\b)[^>]*$/.test(String(args.selector));
  const way = field === 'file' ? undefined : (upload ?? (seemsToBeButton ? 'chooser' : undefined));
  if (way === 'drop') return [context.act(context.one(), 'drop', objectCode({ files }))];
  if (!way) return [context.act(context.control(args, true), 'setInputFiles', files)];
  const name = context.test.names.take('chooser');
  return [
    `const ${name} = ${callCode(`${page}.waitForEvent`, "'filechooser'", objectCode({ timeout: context.timeout }))};`,
    context.act(context.one(), 'click'),
    awaited(`(await ${name}).setFiles`, files),
  ];
}
