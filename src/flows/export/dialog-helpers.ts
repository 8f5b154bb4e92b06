import type { Dialog, Locator, Page } from '@playwright/test';

// An exported test gets the source of these functions, so each may refer only to globals.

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

/** Playwright takes a navigation that turns into a download for a failure. */
export async function downloadFrom(page: Page, url: string): Promise<void> {
  await Promise.all([page.waitForEvent('download'), page.goto(url).catch(() => {})]);
}

/** Gives files to an input, to the chooser that a click opens, to the only input nearby, or else to a drop zone. */
export async function uploadFiles(target: Locator, paths: string[]): Promise<void> {
  const page = target.page();
  const inputIn = (scope: Locator) => scope.locator('input[type=file]');
  if (await target.evaluate((element) => element.matches('input[type=file], label[for]'))) {
    return target.setInputFiles(paths);
  }
  if ((await inputIn(target).count()) === 1) return inputIn(target).setInputFiles(paths);

  const opening = page.waitForEvent('filechooser', { timeout: 2_000 }).catch(() => undefined);
  const submits = await target.evaluate((element) => element.matches('form :is(button, input):default'));
  const nearby = inputIn(target.locator('xpath=ancestor::*[position() < 3][not(self::body or self::html)]'));
  const hasNearby = (await nearby.count()) === 1;
  if (submits && hasNearby) return nearby.setInputFiles(paths);
  await target.click();
  const chooser = await opening;
  if (chooser) return chooser.setFiles(paths);
  return hasNearby ? nearby.setInputFiles(paths) : target.drop({ files: paths });
}
