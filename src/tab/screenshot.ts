import { exportsOf } from '../core/bundles.ts';
import { ADD_DEVTOOLS, hasCode, ignore, ToolError } from '../core/errors.ts';
import { joinNotes } from '../core/text.ts';
import type { Screenshots, View } from '../drivers/capabilities.ts';
import type { Area, Encoding, Size } from '../page/pictures.ts';
import type { Target } from '../page/protocol.ts';
import type { PromiseState } from '../page/scripts/promises.ts';
import type { ValueOf } from './frame.ts';
import { newPromiseId, pollPromise } from './script.ts';
import { checkAddress, type Tab } from './tab.ts';

/**
 * A picture is scaled down to `sidePx`, and made to fit in `base64Chars`, which is how clients count its size. A page
 * longer than `areaPx` is cut, because its text could not be read if it were scaled down any further.
 */
export const REPLY_LIMITS = { sidePx: 2_000, areaPx: 4_000, base64Chars: 950_000 };
/** Browsers draw no image with a side over 16,384 px. */
export const FILE_LIMITS = { sidePx: 16_000, areaPx: 32_000, base64Chars: Number.POSITIVE_INFINITY };
export const RENDERED_NOTE = 'It was drawn from the DOM, so frames, video and some styles may differ or be missing.';
const PANE_NOTE = 'A pane scrolls by itself, and only the part that it shows at one time is in the picture.';

interface PictureRequest extends Partial<Target> {
  fullPage: boolean;
  format: Encoding['format'];
  quality: number;
  timeoutMs: number;
  /** Pixels of the picture to one CSS pixel. A picture that asks for this never shows the browser's window. */
  density?: number;
}

interface Source extends Size {
  method: 'devtools' | 'rendered' | 'window';
  /** Why a better method could not be used. */
  note?: string;
  encode(encoding: Encoding): Promise<string>;
}

function fromBrowser(
  tab: Tab,
  screenshots: Screenshots,
  view: View,
  { timeoutMs, density = 1 }: PictureRequest,
): Source {
  const encode = (encoding: Encoding) =>
    screenshots.capture(view, { ...encoding, scale: encoding.scale * density }, timeoutMs, tab.deadline);
  return { method: 'devtools', width: view.area.width * density, height: view.area.height * density, encode };
}

/** The page encodes the picture: a capture of the window if that shows the tab, or else a drawing of the DOM. */
async function fromPage(tab: Tab, area: Area, request: PictureRequest): Promise<Source> {
  const { mainFrame, driver, deadline } = tab;
  const promiseId = newPromiseId();
  const replyTimeoutMs = Math.max(request.timeoutMs, 3_000);
  const mayUseWindow = !request.fullPage && request.selector === undefined && !request.density;
  const capturing = mayUseWindow && !tab.page?.hidden ? driver.captureWindow?.(tab.id, deadline) : undefined;
  let note: string | undefined;
  const png = await capturing?.catch((error: unknown) => {
    if (!hasCode(error, 'unsupported', 'permission_denied')) throw error;
    note = error.message;
  });

  let first: PromiseState<Size>;
  if (png) {
    const base64 = Buffer.from(png).toString('base64');
    first = await mainFrame.call('loadPicture', { promiseId, base64 }, { replyTimeoutMs });
  } else {
    const { source } = await import('../generated/page-renderer.ts');
    const payload = `${exportsOf(source)}.render`;
    first = await mainFrame.call('renderPicture', { ...request, promiseId, area }, { payload, replyTimeoutMs });
  }
  const made = await pollPromise(tab, promiseId, first, deadline.within(request.timeoutMs));
  if (made && 'value' in made) {
    const encode = (encoding: Encoding) => mainFrame.call('encodePicture', encoding, { replyTimeoutMs });
    return { method: png ? 'window' : 'rendered', ...made.value, note, encode };
  }
  const reason = made ? `its Content Security Policy may forbid it (${made.error})` : 'it took too long';
  const advice = joinNotes(note ?? (mayUseWindow && 'Call switch_to_tab first.'), ADD_DEVTOOLS);
  throw new ToolError('unsupported', `The page could not be drawn from its DOM: ${reason}. ${advice}`);
}

/** The browser draws every frame, so each must be one that the rules allow. */
export async function checkFrameOrigins(tab: Tab, frameUrls: string[]): Promise<void> {
  const origins = tab.link.screenshots?.origins().filter((origin) => origin.startsWith('http')) ?? [];
  for (const url of [...frameUrls, ...origins]) await checkAddress(tab.rules, url);
}

async function pictureOf(tab: Tab, view: ValueOf<'pictureArea'>, request: PictureRequest, limits: typeof REPLY_LIMITS) {
  const { screenshots } = tab.link;
  await checkFrameOrigins(tab, view.frameUrls);
  const limit = (side: number) => Math.min(Math.ceil(side), limits.areaPx);
  const [width, height] = [limit(view.area.width), limit(view.area.height)];
  // A right-to-left page that is too wide keeps its start, which is on the right.
  const x = view.area.x + (view.corner.x < 0 ? Math.max(view.area.width - width, 0) : 0);
  const area = { ...view.area, x, width, height };
  const source = screenshots
    ? fromBrowser(tab, screenshots, { ...view, area }, request)
    : await fromPage(tab, area, request);

  let encoding = { ...request, scale: Math.min(1, limits.sidePx / Math.max(source.width, source.height)) };
  let base64 = await source.encode(encoding);
  while (base64.length > limits.base64Chars) {
    const smaller = encoding.scale * Math.min(0.9, Math.sqrt(limits.base64Chars / base64.length));
    encoding = encoding.format === 'png' ? { ...encoding, format: 'jpeg' } : { ...encoding, scale: smaller };
    base64 = await source.encode(encoding);
  }
  return {
    base64,
    format: encoding.format,
    /** DevTools took the picture, or it was drawn from the DOM, or it shows the browser's window. */
    method: source.method,
    width: Math.round(source.width * encoding.scale),
    height: Math.round(source.height * encoding.scale),
    /** The picture was made smaller to fit a reply. */
    scaled: encoding.scale < 1,
    truncated: view.isCutByPane || Math.max(view.area.width, view.area.height) > limits.areaPx,
    matched: view.matched,
    note: joinNotes(view.isCutByPane && PANE_NOTE, source.note),
  };
}

/** Never selects the tab, and leaves it scrolled as it was. */
export async function takePicture(tab: Tab, request: PictureRequest, limits = REPLY_LIMITS) {
  const view = await tab.mainFrame.call('pictureArea', { ...request, isOfScreen: tab.link.screenshots !== undefined });
  try {
    return await pictureOf(tab, view, request, limits);
  } finally {
    if (view.hasScrolled) await tab.mainFrame.call('restoreScrolling', undefined).catch(ignore);
  }
}
