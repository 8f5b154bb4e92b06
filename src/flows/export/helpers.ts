import type { Dialog, Locator, Page } from '@playwright/test';

// An exported test gets the source of those that it calls, so each may refer only to globals and to the others.
// Only the first is needed by a flow whose elements have been seen.

type Timing = { timeout?: number };

/** Answers every dialog of a step. One may follow a timer or a request, so this waits until the page has none left. */
export async function answeringDialogs(page: Page, answer: (dialog: Dialog) => unknown, step: () => Promise<void>) {
  const nextDialog = (timeout: number) => page.waitForEvent('dialog', { timeout }).catch(() => undefined);
  let hasAnswered = false;
  const listener = (dialog: Dialog) => {
    hasAnswered = true;
    return answer(dialog);
  };
  page.on('dialog', listener);
  await step();
  while (await nextDialog(hasAnswered ? 500 : 2_000));
  page.off('dialog', listener);
}

export async function setField(field: Locator, value: string, timing?: Timing) {
  const isA = (css: string) => field.evaluate((element, wanted) => element.matches(wanted), css, timing);
  if (await isA('select, [role=combobox]:read-only')) return chooseOption(field, value, timing);
  if (await isA('[type=checkbox], [type=radio], [aria-checked]')) return field.setChecked(value === 'true', timing);
  return field.fill(value, timing);
}

export async function chooseOption(list: Locator, name: string, timing?: Timing) {
  const isNative = await list.evaluate((element) => element.matches('select'), null, timing);
  if (isNative) return list.selectOption(name, timing);
  await list.click(timing);
  return list.page().getByRole('option', { name, exact: true }).click(timing);
}

/** A row is an element that is marked up as one, or a block with controls that has a similar block beside it. */
export function rowAround(text: Locator): Locator {
  const isMarked = 'self::tr or self::li or self::article or @role="row" or @role="listitem" or @role="treeitem"';
  const hasControl = './/a or .//button or .//input or .//select or .//*[@role]';
  const hasSimilarSibling = `(preceding-sibling::*[1] | following-sibling::*[1])[${hasControl}]`;
  const isBlock = `not(self::td or self::th) and (${hasControl}) and ${hasSimilarSibling}`;
  return text.locator(`xpath=ancestor-or-self::*[${isMarked} or (${isBlock})][1]`);
}

export const HELPERS = [answeringDialogs, setField, chooseOption, rowAround];
