import { fail, hang } from '../stand-in/errors.ts';
import { ignoreClosed, never } from '../stand-in/wait.ts';

/** Arc's `execute`: resolves to JSON text, or not at all. */
export function execute(app, { window, tab }, script: string) {
  const { settings } = app;
  if (settings.javascriptSwitchOff) fail(12);
  const { page } = tab;
  if (!page) return never();
  if (tab.ownerWindow !== window || page.showsOwnPage) return hang(page);
  if (settings.backgroundTabsHang && !app.isShown(tab)) return hang(page);
  if (page.loading) {
    // This is the worst case that reports of Arc describe: the script runs when the load ends, and no reply comes.
    page.once('loaded', () => page.execute(script).catch(ignoreClosed));
    return hang(page);
  }
  return page.execute(script).then(encode, () => hang(page));
}

function encode({ value, thrown }) {
  // Sources report both an empty result and null for a failed script, so both occur.
  if (thrown) return thrown === 'SyntaxError' ? null : '';
  return JSON.stringify(value ?? null).replaceAll('<', '\\u003C');
}
