import type { Locator, Page } from '@playwright/test';

// An exported test gets the source of these functions where Playwright's own locators cannot do what a selector does.
// So each may refer only to globals and to other helpers.

/** Matches the whole of an element's text, in any case and with any spacing. */
export function wholeText(text: string, flags = 'i', ending = '\\s*'): RegExp {
  const words = text.trim().split(/\s+/);
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'));
  return new RegExp(`^\\s*${escaped.join('\\s+')}${ending}$`, flags);
}

/** Playwright counts a field's own text as part of a label that wraps it, so this also searches by role. */
export function getByWholeLabel(scope: Page | Locator, name: RegExp): Locator {
  return scope.getByLabel(name).or(scope.getByRole('combobox', { name })).or(scope.getByRole('textbox', { name }));
}

/** A row is an element that is marked up as one, or a block with controls that has a similar block beside it. */
export function getRowByText(scope: Page | Locator, text: string | RegExp): Locator {
  const isMarked = 'self::tr or self::li or self::article or @role="row" or @role="listitem" or @role="treeitem"';
  const hasControl = './/a or .//button or .//input or .//select or .//*[@role]';
  const hasSimilarSibling = `(preceding-sibling::*[1] | following-sibling::*[1])[${hasControl}]`;
  const isBlock = `not(self::td or self::th) and (${hasControl}) and ${hasSimilarSibling}`;
  let matches = scope.getByText(text);
  if (typeof text === 'string' && /^\d|\d$/.test(text)) {
    const words = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s*');
    const notInNumber = '(?!(?<=\\d)\\d)';
    matches = scope.getByText(new RegExp(notInNumber + words + notInNumber, 'i'));
  }
  return matches.locator(`xpath=ancestor-or-self::*[${isMarked} or (${isBlock})][1]`);
}

/** Ranks matches as a flow does: visible before hidden, whole wording before a part, a control before plain text. */
export async function bestMatch(matches: Locator, wording: string, nth = 0): Promise<Locator> {
  await matches.nth(nth).waitFor({ state: 'attached' });
  const ranks = await matches.evaluateAll(
    (elements, wanted) =>
      elements.map((element) => {
        const labels = [...((element as HTMLInputElement).labels ?? [])].map((label) => label.textContent);
        const wordings = [element.textContent, element.ariaLabel, element.getAttribute('placeholder'), ...labels];
        const isWhole = wordings.some((text) => text?.replace(/\s+/g, ' ').trim().toLowerCase() === wanted);
        const isControl = element.closest('a[href], button, input, select, textarea, summary, [role=button]');
        return (element.checkVisibility() ? 0 : 4) + (isWhole ? 0 : 2) + (isControl ? 0 : 1);
      }),
    wording.toLowerCase(),
  );
  const order = [...ranks.entries()].sort((a, b) => a[1] - b[1]);
  return matches.nth(order[nth]?.[0] ?? nth);
}
