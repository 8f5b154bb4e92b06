import { fail } from './errors.ts';
import type { Page } from './page.ts';
import { isShown } from './sidebar.ts';
import { ignoreClosed, never } from './wait.ts';

/** Arc's `execute`: resolves to JSON text, or not at all. */
export function execute({ settings }, { window, tab }, script: string) {
  if (settings.javascriptSwitchOff) fail(12);
  const { page } = tab;
  if (!page) return never();
  if (tab.ownerWindow !== window || page.showsArcPage) return hang(page);
  if (settings.backgroundTabsHang && !isShown(tab)) return hang(page);
  if (page.loading) {
    // This is the worst case that reports of Arc describe: the script runs when the load ends, and no reply comes.
    page.once('loaded', () => run(page, script).catch(ignoreClosed));
    return hang(page);
  }
  return run(page, script).catch(() => hang(page));
}

async function hang(page: Page) {
  if (!page.closed) await new Promise((resolve) => page.once('closed', resolve));
  fail(-10000);
}

/** Rejects when the document goes away under the script. An open dialog holds it up inside Chromium. */
async function run(page: Page, expression: string) {
  // Chromium gives the same world for the same name, for as long as the document lives.
  const world = await page.send('Page.createIsolatedWorld', { frameId: page.targetId, worldName: 'AppleScript' });
  const { result, exceptionDetails } = await page
    .send('Runtime.evaluate', {
      expression,
      contextId: world.executionContextId,
      returnByValue: true,
      silent: true,
      allowUnsafeEvalBlockedByCSP: false,
    })
    .catch((error) => {
      if (/reference chain|returned by value/.test(error.message)) return { result: {} };
      throw error;
    });
  // Sources report both an empty result and null for a failed script, so both occur.
  if (exceptionDetails) return exceptionDetails.exception?.className === 'SyntaxError' ? null : '';
  return JSON.stringify(result.value ?? null).replaceAll('<', '\\u003C');
}
