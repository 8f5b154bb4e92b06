import type { ElementHandle, Locator, Page } from '@playwright/test';
import { whole } from './helpers.ts';

// These run in an exported test, as those of helpers.ts do, and choose in a list as `select_option` does.

/** What showed before the list was asked to open, and so is no part of it. */
interface Before {
  shown: ElementHandle[];
  wasOpen: boolean;
}

/** A flow's fill also sets drop-downs, checkboxes and radio buttons. */
export async function enter(field: Locator, value: string): Promise<void> {
  const lists = 'select, :is([role=combobox], [role=listbox], [aria-haspopup=listbox]):read-only';
  if (await field.evaluate((element, selector) => element.matches(selector), lists)) return pickOption(field, value);
  try {
    await field.fill(value);
  } catch (error) {
    if (!/cannot be filled|is not an <input>/.test(String(error))) throw error;
    await field.setChecked(/^(?:true|on|yes|1|checked)$/i.test(value));
  }
}

export async function pickOption(target: Locator, name: string): Promise<void> {
  const widget = await widgetMeantBy(target);
  const { isNative, isTyped, wasOpen } = await widget.evaluate((element) => {
    const ids = ['aria-controls', 'aria-owns'].flatMap((key) => element.getAttribute(key)?.split(/\s+/) ?? []);
    const showsList = ids.some((id) => document.getElementById(id)?.checkVisibility({ visibilityProperty: true }));
    return {
      isNative: element.matches('select'),
      isTyped: element.matches('input:read-write'),
      wasOpen: element.matches('[role=listbox]') || (element.ariaExpanded ?? String(showsList)) === 'true',
    };
  });
  const anyWay = waysToOption(widget.page(), name).reduce((all, way) => all.or(way));
  const before = { shown: isNative ? [] : await shownAmong(anyWay), wasOpen };
  if (!isNative && !wasOpen) await widget.click();
  if (isTyped && !(await offeredOption(widget, name, before, 300))) await widget.fill(name);

  const option = await offeredOption(widget, name, before, 5000);
  if (!option) throw new Error(`No option has the value or label ${JSON.stringify(name)}.`);
  if (isNative) {
    await widget.selectOption(await option.elementHandle());
    return;
  }
  // In a list of many, a click would clear it.
  const chosen = '[aria-multiselectable=true] [aria-selected=true]';
  if (!(await option.evaluate((element, selector) => element.matches(selector), chosen))) await option.click();
}

/** A step may name the widget, its label, a part of it or a wrapper around it. */
export async function widgetMeantBy(target: Locator): Promise<Locator> {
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
  if (labelledId) return widgetMeantBy(target.page().locator(`[id=${JSON.stringify(labelledId)}]`));
  if (isPart) return target.locator('xpath=ancestor::*').and(target.page().locator(widgets)).last();
  return target.locator(widgets).filter({ visible: true }).first();
}

/** By value, by label, by label in any case, and last by wording alone, for a list that gives its options no role. */
export function waysToOption(page: Page, name: string): Locator[] {
  const quoted = JSON.stringify(name);
  return [
    page.locator(`:is(option, [role=option]):is([value=${quoted}], [data-value=${quoted}])`),
    page.getByRole('option', { name, exact: true }),
    page.getByRole('option', { name: whole(name) }),
    page.getByText(whole(name)),
  ];
}

/** Playwright takes a closed list for visible if it is only transparent, clipped away or moved off the page. */
export async function shownAmong(matches: Locator): Promise<ElementHandle[]> {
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

/** Waits for a match that is in the widget's list or pop-up, or that came since the list was opened. */
export async function offeredOption(widget: Locator, name: string, before: Before, waitMs: number) {
  const deadline = Date.now() + waitMs;
  do {
    const holders = await widget.evaluateHandle((element) => {
      const ids = ['aria-controls', 'aria-owns'].flatMap((key) => element.getAttribute(key)?.split(/\s+/) ?? []);
      const popups = ids.flatMap((id) => {
        // A list that is only for screen readers has no size, and the pop-up around it holds what can be pressed.
        let popup = document.getElementById(id);
        while (popup && popup.offsetWidth * popup.offsetHeight === 0) popup = popup.parentElement;
        return popup && !popup.contains(element) ? [popup] : [];
      });
      return { owner: element, popups };
    });
    for (const way of waysToOption(widget.page(), name)) {
      const index = await way.evaluateAll(
        (matches, { holders: { owner, popups }, shown, wasOpen }) =>
          matches.findIndex((match) => {
            if (owner.matches('select')) return match.matches('option') && owner.contains(match);
            const { width, height } = match.getBoundingClientRect();
            if (width * height === 0 || !match.checkVisibility({ visibilityProperty: true })) return false;
            const isOffered = popups.some((popup) => popup.contains(match)) || !shown.includes(match);
            if (match.matches('[role=option]')) return isOffered || wasOpen || owner.contains(match);
            return isOffered && !owner.contains(match) && getComputedStyle(match).cursor === 'pointer';
          }),
        { holders, ...before },
      );
      if (index >= 0) return way.nth(index);
    }
    await widget.page().waitForTimeout(50);
  } while (Date.now() < deadline);
  return undefined;
}
