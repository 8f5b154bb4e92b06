import { ADD_DEVTOOLS, ignore, ToolError } from '../core/errors.ts';
import type { Selection } from '../page/reading/content.ts';
import { continueJob, startJob } from './data.ts';
import { checkFrameOrigins } from './screenshot.ts';
import type { Tab } from './tab.ts';

/** Has the browser print the page, or the first match of a selector, as a PDF. */
export async function printToPdf(tab: Tab, selection: Selection, timeoutMs: number) {
  const { screenshots } = tab.link;
  if (!screenshots) {
    throw new ToolError('unsupported', `Apple Events cannot print a page. Save it as png, html or md. ${ADD_DEVTOOLS}`);
  }
  const { frameUrls } = await tab.mainFrame.call('pictureArea', { fullPage: false, isOfScreen: true });
  await checkFrameOrigins(tab, frameUrls);
  const { frame, value } = await startJob(tab, 'preparePrint', selection);
  try {
    if (frame !== tab.mainFrame) {
      throw new ToolError(
        'unsupported',
        "A part of a cross-origin frame cannot be printed alone. Give the frame's selector.",
      );
    }
    if (value.showsPassword || tab.rules.secrets.mask(value.text) !== value.text) {
      throw new ToolError(
        'blocked',
        'The page shows a secret or a password, which cannot be masked in a PDF. Save it as md, txt or html, or give a selector.',
      );
    }
    return { content: Buffer.from(await screenshots.print(timeoutMs, tab.deadline), 'base64'), matched: value.matched };
  } finally {
    await continueJob(frame, 'endPrint', undefined).catch(ignore);
  }
}
