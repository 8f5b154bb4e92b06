import { memoized } from './cache.ts';
import { attribute, closest, is, tagOf } from './nodes.ts';

/** The tags whose role has the same name. */
const NAMED_AS_ROLE = /^(?:article|button|dialog|form|img|main|meter|option|search|table)$/;
const BY_TAG = new Map(
  Object.entries({
    aside: 'complementary',
    fieldset: 'group',
    hr: 'separator',
    li: 'listitem',
    nav: 'navigation',
    ol: 'list',
    output: 'status',
    progress: 'progressbar',
    section: 'region',
    summary: 'button',
    td: 'cell',
    textarea: 'textbox',
    th: 'columnheader',
    tr: 'row',
    ul: 'list',
  }),
);

const BY_INPUT_TYPE: Record<string, string> = {
  button: 'button',
  checkbox: 'checkbox',
  file: 'button',
  image: 'button',
  number: 'spinbutton',
  radio: 'radio',
  range: 'slider',
  reset: 'button',
  search: 'searchbox',
  submit: 'button',
};

export const FIELD_ROLES = new Set(['textbox', 'searchbox', 'combobox', 'spinbutton', 'slider']);
export const TOGGLE_ROLES = new Set(['checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio']);
export const CONTROL_ROLES = new Set([
  ...FIELD_ROLES,
  ...TOGGLE_ROLES,
  ...['button', 'link', 'listbox', 'menuitem', 'option', 'tab', 'treeitem'],
]);

/** Such an element takes text as an editable one does, but the page draws that text itself. */
export function hasEditContext(element: Element): boolean {
  return Boolean((element as { editContext?: unknown }).editContext);
}

export function isEditorRoot(element: Element): boolean {
  const editable = attribute(element, 'contenteditable');
  return editable === null ? hasEditContext(element) : editable !== 'false' && editable !== 'inherit';
}

function implicitRoleOf(element: Element): string | undefined {
  if (is(element, 'input')) return BY_INPUT_TYPE[element.type] ?? (element.list ? 'combobox' : 'textbox');
  if (is(element, 'select')) return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  if (isEditorRoot(element)) return 'textbox';
  const tag = tagOf(element);
  if (NAMED_AS_ROLE.test(tag)) return tag;
  if (/^h[1-6]$/.test(tag)) return 'heading';
  if (tag === 'a' || tag === 'area') return attribute(element, 'href') === null ? undefined : 'link';
  if (tag !== 'header' && tag !== 'footer') return BY_TAG.get(tag);
  if (closest(element, 'article, aside, main, nav, section')) return undefined;
  return tag === 'header' ? 'banner' : 'contentinfo';
}

/** The ARIA role. Every text-like input counts as a textbox, passwords and dates included. */
export const roleOf = memoized((element: Element): string | undefined => {
  const explicit = attribute(element, 'role')?.trim().split(/\s/)[0]?.toLowerCase();
  if (explicit && explicit !== 'none' && explicit !== 'presentation') return explicit;
  const implicit = implicitRoleOf(element);
  // ARIA ignores `role=none` and `role=presentation` on a control.
  return explicit && !CONTROL_ROLES.has(implicit ?? '') ? undefined : implicit;
});

export function isControl(element: Element): boolean {
  return CONTROL_ROLES.has(roleOf(element) ?? '');
}
