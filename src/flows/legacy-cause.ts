import { type Cause, type CauseCode, type ElementFacts, errorNameIn } from '../core/cause.ts';

// Version 0.5.0 stored a failure's message but not its cause, so this file reads the cause out of the message.
// The patterns describe what that version wrote. They must not change when a message is reworded.

const ELEMENT = /<([^\s>]{1,100})(?: (id|class)="(.{0,100}?)["…])?>(?: "(.{0,200}?)")?/.source;
const FIELD = /^Field (\d+): |^Only (\d+) of \d+ fields /;
const AFTER_ACTION = 'The action was carried out, so do not repeat it, but what came of it is not known. ';
const FOUND_LATE = ' That showed only after later fields had been entered too: see filledAfter.';
/** How a refusal by `A.setValue` began. */
const SET_VALUE = 'Error: The element';

/** How each message began. `@` stands for an element. The first pattern that matches counts. */
const MESSAGES: [pattern: string, code: CauseCode][] = [
  ['@ is covered by @ when the pointer arrives', 'covered_on_arrival'],
  ['@ is covered by @\\.$', 'covered'],
  ['@ is (?:hidden )?outside the viewport', 'outside_viewport'],
  ['@ is hidden', 'hidden'],
  [`(?:@|${SET_VALUE}) is disabled by its fieldset`, 'disabled_by_fieldset'],
  [`(?:@|${SET_VALUE}) is disabled by aria-disabled`, 'disabled_by_aria'],
  [`(?:@|${SET_VALUE}) is disabled by inert`, 'disabled_by_inert'],
  ['@ is disabled by pointer-events', 'disabled_by_pointer_events'],
  ['@ is disabled, so the form', 'submit_disabled'],
  [`(?:@|${SET_VALUE}) is disabled`, 'disabled'],
  [`(?:@|${SET_VALUE}) is read-only`, 'read_only'],
  ['@ is not taking the focus', 'focus_refused'],
  [`(?:@|${SET_VALUE}) is (?:not a |not focusable|not typed into|a select)`, 'wrong_kind'],
  ['@ did not accept the drop', 'drop_refused'],
  ['@ did not keep ', 'not_kept'],
  ['@ cut the value short', 'cut_short'],
  ['@ (?:holds one line|takes a value|takes true or false|is a radio button)', 'wrong_format'],
  ['The option "(?<text>.*)" is disabled', 'option_disabled'],
  ['"(?<text>.{0,1000}?)" was clicked, but @ does not show', 'choice_not_shown'],
  ['The field was filled, but the form failed validation', 'form_invalid'],
  ['The field was filled, but the page kept', 'submit_prevented'],
  ['This input takes one file', 'too_many_files'],
  ['(?:The page|(?<url>\\S+)) could not be loaded: (?<reason>.*)', 'load_failed'],
  ['The page in this tab has crashed', 'crashed'],
  ['A (?<text>\\w+) dialog is open in this tab', 'dialog'],
];
const PATTERNS = MESSAGES.map(([text, code]) => [new RegExp(`^${text.replaceAll('@', ELEMENT)}`, 's'), code] as const);

/** What the `A` helpers threw for a bad selector or ref, which has no cause of its own. */
const BAD_SELECTOR =
  /^Error: (?:".*" is not (?:valid CSS|like role=)|The selector ".*" needs something|e\d+ .*\. Take a new snapshot\.$)/;

/** Each element in a pattern has four groups, and an element's come after any other. */
function elementsIn(match: RegExpExecArray): ElementFacts[] {
  const groups = match.slice(1 + Object.keys(match.groups ?? {}).length);
  const elements: ElementFacts[] = [];
  for (let start = 0; start < groups.length; start += 4) {
    const [tag, attribute = 'id', value, name] = groups.slice(start);
    if (tag) elements.push({ tag, [attribute]: value, name });
  }
  return elements;
}

function causeIn(message: string): Cause | undefined {
  for (const [pattern, code] of PATTERNS) {
    const match = pattern.exec(message);
    if (!match) continue;
    const { text, url, reason = '' } = match.groups ?? {};
    return { code, elements: elementsIn(match), text: text ?? errorNameIn(reason), url };
  }
  return undefined;
}

export function legacyCauseOf({ code, error }: { code: string; error: string }): Cause {
  if (code === 'script_error') {
    if (BAD_SELECTOR.test(error)) return {};
    return (error.startsWith(SET_VALUE) && causeIn(error)) || { code: 'thrown', text: error };
  }
  const [, failed, unreached] = FIELD.exec(error) ?? [];
  const field = failed ?? unreached;
  const message = error.replace(FIELD, '').replace(AFTER_ACTION, '').replace(FOUND_LATE, '');
  return { ...causeIn(message), field: field === undefined ? undefined : Number(field) };
}
