import type { Locator, Page } from '@playwright/test';

// These run in an exported test, which gets the source of those that it uses. Each may refer only to globals,
// and to the helpers that source.ts lists for it.

export function env(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`Set the environment variable ${name}.`);
  return value;
}

export function whole(text: string, flags = 'i', ending = '\\s*'): RegExp {
  const words = text.trim().split(/\s+/);
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'));
  return new RegExp(`^\\s*${escaped.join('\\s+')}${ending}$`, flags);
}

/** Playwright counts the options of a select as part of a label that wraps it, so the role is asked too. */
export function labelled(scope: Page | Locator, name: string | RegExp): Locator {
  return scope.getByLabel(name).or(scope.getByRole('combobox', { name })).or(scope.getByRole('textbox', { name }));
}

/** For a role that takes no name from its content. */
export function saying(scope: Page | Locator, role: 'listitem', name: string | RegExp): Locator {
  return scope.getByRole(role, { name }).or(scope.getByRole(role).filter({ hasText: name }));
}

/** A row is marked up as one, or is a block with controls beside another such block. */
export function rowSaying(scope: Page | Locator, text: string | RegExp): Locator {
  const isMarked = 'self::tr or self::li or self::article or @role="row" or @role="listitem" or @role="treeitem"';
  const hasControl = './/a or .//button or .//input or .//select or .//*[@role]';
  const hasTwin = `(preceding-sibling::*[1] | following-sibling::*[1])[${hasControl}]`;
  const isBlock = `not(self::td or self::th) and (${hasControl}) and ${hasTwin}`;
  let holders = scope.getByText(text);
  if (typeof text === 'string' && /^\d|\d$/.test(text)) {
    const words = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s*');
    const notInNumber = '(?!(?<=\\d)\\d)';
    holders = scope.getByText(new RegExp(notInNumber + words + notInNumber, 'i'));
  }
  return holders.locator(`xpath=ancestor-or-self::*[${isMarked} or (${isBlock})][1]`);
}

/** Ranks matches as a flow does: visible before hidden, whole wording before a part, a control before plain text. */
export async function best(matches: Locator, wording: string, place = 0): Promise<Locator> {
  await matches.nth(place).waitFor({ state: 'attached' });
  const ranks = await matches.evaluateAll(
    (elements, wanted) =>
      elements.map((element) => {
        const labels = [...((element as HTMLInputElement).labels ?? [])].map((label) => label.textContent);
        const said = [element.textContent, element.ariaLabel, element.getAttribute('placeholder'), ...labels];
        const isWhole = said.some((text) => text?.replace(/\s+/g, ' ').trim().toLowerCase() === wanted);
        const isControl = element.closest('a[href], button, input, select, textarea, summary, [role=button]');
        return (element.checkVisibility() ? 0 : 4) + (isWhole ? 0 : 2) + (isControl ? 0 : 1);
      }),
    wording.toLowerCase(),
  );
  const order = [...ranks.entries()].sort((a, b) => a[1] - b[1]);
  return matches.nth(order[place]?.[0] ?? place);
}

export async function answerDialogs(tab: Page, answers: { accept: boolean; text?: string }[]): Promise<void> {
  let next = tab.waitForEvent('dialog');
  for (const [index, { accept, text }] of answers.entries()) {
    const dialog = await next;
    // The next can open before this answer returns, and Playwright dismisses a dialog that nobody waits for.
    if (index + 1 < answers.length) next = tab.waitForEvent('dialog');
    await (accept ? dialog.accept(text) : dialog.dismiss());
  }
}
