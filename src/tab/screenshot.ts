import { ADD_DEVTOOLS, hasCode, ToolError } from '../core/errors.ts';
import { ignore } from '../drivers/devtools/protocol.ts';
import type { DevToolsTab } from '../drivers/devtools/tab.ts';
import type { Area, Encoding, Size } from '../page/pictures.ts';
import type { Target } from '../page/protocol.ts';
import type { PromiseState } from '../page/scripts/promises.ts';
import { collect, newPromiseId } from './parking.ts';
import type { Tab } from './tab.ts';

const MAX_SIDE_PX = 2_000;
/** As base64, which is how clients count it. */
const MAX_BYTES = 950_000;
/** Scaled down any further to fit, text could not be read, so a longer page is cut. */
const MAX_AREA_PX = 4_000;

export interface PictureRequest extends Partial<Target> {
  fullPage: boolean;
  format: Encoding['format'];
  quality: number;
  timeoutMs: number;
}

export interface Picture extends Size {
  base64: string;
  format: Encoding['format'];
  method: 'devtools' | 'rendered' | 'window';
  scaled: boolean;
  truncated: boolean;
  matched?: number;
}

interface Source extends Size {
  method: Picture['method'];
  encode(encoding: Encoding): Promise<string>;
}

function fromDevTools(tab: Tab, devtools: DevToolsTab, view: View, timeoutMs: number): Source {
  const { area, viewport, pixelRatio } = view;
  const isInView =
    area.x >= viewport.x &&
    area.y >= viewport.y &&
    area.x + area.width <= viewport.x + viewport.width &&
    area.y + area.height <= viewport.y + viewport.height;
  const encode = async ({ scale, format, quality }: Encoding) => {
    const clip = { ...area, scale: scale / pixelRatio };
    const request = {
      format,
      quality: format === 'jpeg' ? quality : undefined,
      clip,
      captureBeyondViewport: !isInView,
    };
    const attempt = () => devtools.session.send('Page.captureScreenshot', request);
    // Chromium refuses for the moment in which a page that has just woken has no surface to draw on.
    const capture = async () => (await tab.deadline.within(1_000).poll(() => attempt().catch(ignore))) ?? attempt();
    return (await devtools.focus.during(() => devtools.ask(capture, tab.deadline, { replyTimeoutMs: timeoutMs }))).data;
  };
  return { method: 'devtools', width: area.width, height: area.height, encode };
}

async function fromPage(
  tab: Tab,
  method: Source['method'],
  promiseId: string,
  first: PromiseState<Size>,
  timeoutMs: number,
) {
  const made = await collect(tab.mainFrame, promiseId, first, tab.deadline.within(timeoutMs));
  if (made && 'value' in made) {
    return { method, ...made.value, encode: (encoding: Encoding) => tab.mainFrame.call('encodePicture', encoding) };
  }
  const reason = made ? `its Content Security Policy may forbid it (${made.error})` : 'it took too long';
  throw new ToolError(
    'unsupported',
    `The page could not be drawn from its DOM: ${reason}. Call switch_to_tab first. ${ADD_DEVTOOLS}`,
  );
}

async function withoutDevTools(tab: Tab, area: Area, request: PictureRequest): Promise<Source> {
  const promiseId = newPromiseId();
  const { timeoutMs } = request;
  const replyTimeoutMs = Math.max(timeoutMs, 3_000);
  if (!tab.page?.hidden && !request.fullPage && request.selector === undefined) {
    const png = await tab.driver.captureWindow?.(tab.id, tab.deadline).catch((error: unknown) => {
      if (!hasCode(error, 'unsupported', 'permission_denied')) throw error;
    });
    if (png) {
      const first = await tab.mainFrame.call(
        'loadPicture',
        { promiseId, base64: Buffer.from(png).toString('base64') },
        { replyTimeoutMs },
      );
      return fromPage(tab, 'window', promiseId, first, timeoutMs);
    }
  }
  const { source } = await import('../generated/page-renderer.ts');
  const payload = `(()=>{${source};return bundle.render})()`;
  return fromPage(
    tab,
    'rendered',
    promiseId,
    await tab.mainFrame.call('renderPicture', { ...request, promiseId, area }, { payload, replyTimeoutMs }),
    timeoutMs,
  );
}

type View = { area: Area; viewport: Area; pixelRatio: number };

/** Never selects the tab. */
export async function takePicture(tab: Tab, request: PictureRequest): Promise<Picture> {
  const { devtools } = tab.link;
  const view = await tab.mainFrame.call('pictureArea', request);
  const frameOrigins = [...(devtools?.worldsByFrame.values() ?? [])].flatMap((worlds) => worlds.origins);
  for (const url of [...view.frameUrls, ...frameOrigins.filter((origin) => origin.startsWith('http'))]) {
    await tab.checkAddress(url);
  }
  const [width, height] = [view.area.width, view.area.height].map((side) => Math.min(Math.ceil(side), MAX_AREA_PX));
  const area = { ...view.area, width: width ?? 1, height: height ?? 1 };
  const source = devtools
    ? fromDevTools(tab, devtools, { ...view, area }, request.timeoutMs)
    : await withoutDevTools(tab, area, request);

  let encoding = { ...request, scale: Math.min(1, MAX_SIDE_PX / Math.max(source.width, source.height)) };
  let base64 = await source.encode(encoding);
  while (base64.length > MAX_BYTES) {
    const smaller = encoding.scale * Math.min(0.9, Math.sqrt(MAX_BYTES / base64.length));
    encoding = encoding.format === 'png' ? { ...encoding, format: 'jpeg' } : { ...encoding, scale: smaller };
    base64 = await source.encode(encoding);
  }
  return {
    base64,
    format: encoding.format,
    method: source.method,
    width: Math.round(source.width * encoding.scale),
    height: Math.round(source.height * encoding.scale),
    scaled: encoding.scale < 1,
    truncated: Math.max(view.area.width, view.area.height) > MAX_AREA_PX,
    matched: view.matched,
  };
}
