import type { ElementHandle, Locator, Page } from '@playwright/test';
import { wholeText } from './helpers.ts';

// An exported test gets the source of these functions, as with helpers.ts. They choose in a drop-down that the page
// draws, for which Playwright has no call.

/** The state before the list was opened. An option that was already showing then belongs to another list. */
interface BeforeOpening {
  shown: ElementHandle[];
  wasOpen: boolean;
}

export const DROPDOWN_HELPERS = [
  setField,
  chooseOptions,
  chooseOption,
  findDropdown,
  optionLocators,
  filterShown,
  waitForOption,
];

/** For a field whose kind the flow does not know. */
export async function setField(field: Locator, value: string): Promise<void> {
  const lists = 'select, :is([role=combobox], [role=listbox], [aria-haspopup=listbox]):read-only';
  if (await field.evaluate((element, selector) => element.matches(selector), lists)) return chooseOption(field, value);
  try {
    await field.fill(value);
  } catch (error) {
    if (!/cannot be filled|is not an <input>/.test(String(error))) throw error;
    await field.setChecked(value.trim().toLowerCase() === 'true');
  }
}

/** A list that shows all its options ends with only these chosen. One that opens keeps what it had. */
export async function chooseOptions(target: Locator, names: string[], by?: 'label' | 'value'): Promise<void> {
  const widget = await findDropdown(target);
  const kind = await widget.evaluate((element) => (element.matches('select') ? 'select' : element.role));
  if (kind !== 'select' && kind !== 'listbox') {
    for (const name of names) await chooseOption(target, name, by);
    return;
  }
  const wanted: ElementHandle[] = [];
  for (const name of names) {
    const option = await waitForOption(
      widget,
      optionLocators(widget.page(), name, by),
      { shown: [], wasOpen: true },
      5000,
    );
    if (!option) throw new Error(`No option has the value or label ${JSON.stringify(name)}.`);
    wanted.push(...(await option.elementHandles()));
  }
  if (kind === 'select') {
    await widget.selectOption(wanted);
    return;
  }
  for (const option of await widget.getByRole('option').all()) {
    const isWrong = await option.evaluate(
      (element, all) => all.includes(element) !== (element.ariaSelected === 'true'),
      wanted,
    );
    if (isWrong) await option.click({ modifiers: ['ControlOrMeta'] });
  }
}

export async function chooseOption(target: Locator, name: string, by?: 'label' | 'value'): Promise<void> {
  const widget = await findDropdown(target);
  const { isNative, isTyped, wasOpen } = await widget.evaluate((element) => {
    const ids = ['aria-controls', 'aria-owns'].flatMap((key) => element.getAttribute(key)?.split(/\s+/) ?? []);
    const showsList = ids.some((id) => document.getElementById(id)?.checkVisibility({ visibilityProperty: true }));
    return {
      isNative: element.matches('select'),
      isTyped: element.matches('input:read-write'),
      wasOpen: element.matches('[role=listbox]') || (element.ariaExpanded ?? String(showsList)) === 'true',
    };
  });
  const locators = optionLocators(widget.page(), name, by);
  const candidates = locators.reduce((all, next) => all.or(next));
  const before = { shown: isNative ? [] : await filterShown(candidates), wasOpen };
  if (!isNative && !wasOpen) await widget.click();
  if (isTyped && !(await waitForOption(widget, locators, before, 300))) await widget.fill(name);

  const option = await waitForOption(widget, locators, before, 5000);
  if (!option) throw new Error(`No option has the value or label ${JSON.stringify(name)}.`);
  if (isNative) {
    await widget.selectOption(await option.elementHandle());
    return;
  }
  // In a multiple-choice list, clicking a chosen option would deselect it.
  const chosen = '[aria-multiselectable=true] [aria-selected=true]';
  if (!(await option.evaluate((element, selector) => element.matches(selector), chosen))) await option.click();
}

/** The target may be the drop-down, its label, a part of it or a wrapper around it. */
async function findDropdown(target: Locator): Promise<Locator> {
  const widgets = 'select, [role=combobox], [role=listbox], [aria-haspopup=listbox]';
  const { labelledId, isWidget, isPart } = await target.evaluate(
    (element, selector) => ({
      labelledId: (element as HTMLLabelElement).htmlFor,
      isWidget: element.matches(selector),
      isPart: element.closest(selector) !== null,
    }),
    widgets,
  );
  if (isWidget) return target;
  if (labelledId) return findDropdown(target.page().locator(`[id=${JSON.stringify(labelledId)}]`));
  if (isPart) return target.locator('xpath=ancestor::*').and(target.page().locator(widgets)).last();
  return target.locator(widgets).filter({ visible: true }).first();
}

/** In order of preference: by value, by label, by label in any case, and by text for options that have no role. */
function optionLocators(page: Page, name: string, by?: 'label' | 'value'): Locator[] {
  const quoted = JSON.stringify(name);
  const byValue = [page.locator(`:is(option, [role=option]):is([value=${quoted}], [data-value=${quoted}])`)];
  const byLabel = [
    page.getByRole('option', { name, exact: true }),
    page.getByRole('option', { name: wholeText(name) }),
    page.getByText(wholeText(name)),
  ];
  // An option with no value of its own has its label as one.
  return by === 'label' ? byLabel : [...byValue, ...byLabel];
}

/** Playwright counts an element as visible even when it is transparent, clipped away or moved off the page. */
async function filterShown(matches: Locator): Promise<ElementHandle[]> {
  const shown: ElementHandle[] = [];
  for (const match of await matches.filter({ visible: true }).elementHandles()) {
    const isShown = await match.evaluate((element: Element) => {
      for (let box = element.parentElement; box && box !== document.body; box = box.parentElement) {
        if (box.offsetWidth * box.offsetHeight === 0 && getComputedStyle(box).overflow !== 'visible') return false;
      }
      const { right, bottom } = element.getBoundingClientRect();
      return right + scrollX > 0 && bottom + scrollY > 0 && element.checkVisibility({ opacityProperty: true });
    });
    if (isShown) shown.push(match);
  }
  return shown;
}

/** Waits for a match that is in the drop-down's list or pop-up, or that appeared after the list was opened. */
async function waitForOption(widget: Locator, locators: Locator[], before: BeforeOpening, waitMs: number) {
  const deadline = Date.now() + waitMs;
  do {
    const parts = await widget.evaluateHandle((element) => {
      const ids = ['aria-controls', 'aria-owns'].flatMap((key) => element.getAttribute(key)?.split(/\s+/) ?? []);
      const popups = ids.flatMap((id) => {
        // A list that exists only for screen readers has no size. The options to click are in the pop-up around it.
        let popup = document.getElementById(id);
        while (popup && popup.offsetWidth * popup.offsetHeight === 0) popup = popup.parentElement;
        return popup && !popup.contains(element) ? [popup] : [];
      });
      return { owner: element, popups };
    });
    for (const locator of locators) {
      const index = await locator.evaluateAll(
        (matches, { parts: { owner, popups }, shown, wasOpen }) =>
          matches.findIndex((match) => {
            if (owner.matches('select')) return match.matches('option') && owner.contains(match);
            const { width, height } = match.getBoundingClientRect();
            if (width * height === 0 || !match.checkVisibility({ visibilityProperty: true })) return false;
            const isOffered = popups.some((popup) => popup.contains(match)) || !shown.includes(match);
            if (match.matches('[role=option]')) return isOffered || wasOpen || owner.contains(match);
            return isOffered && !owner.contains(match) && getComputedStyle(match).cursor === 'pointer';
          }),
        { parts, ...before },
      );
      if (index >= 0) return locator.nth(index);
    }
    await widget.page().waitForTimeout(50);
  } while (Date.now() < deadline);
  return undefined;
}
