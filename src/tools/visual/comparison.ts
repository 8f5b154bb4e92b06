import { hasCode, ignore, ToolError } from '../../core/errors.ts';
import type { Target } from '../../page/protocol.ts';
import { takePicture } from '../../tab/screenshot.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Baseline } from './baseline.ts';
import { type Difference, differenceBetween, exportScaleOf, haveSameSize, shrink } from './bitmaps.ts';
import { type Bitmap, decodePng } from './png.ts';

const LIMITS = { sidePx: 16_000, areaPx: 16_000, base64Chars: Number.POSITIVE_INFINITY };
const CAPTURE_MS = 15_000;
/** Without a tolerance. A changed letter or digit is more than this. */
const STRAY_PIXELS = 3;

export interface PictureExpectation extends Partial<Target> {
  screenshot: string;
  full_page?: boolean;
  tolerance?: number;
}

export type Shot = Awaited<ReturnType<typeof takeShot>>;

export interface Comparison extends Difference {
  shot: Shot;
  /** By how much the baseline is larger than the page. It is unset if no scale gives it the page's size. */
  scale?: number;
  isMatch: boolean;
}

async function takeStillPicture(
  tab: Tab,
  { selector, nth, exact, full_page = false }: PictureExpectation,
  density: number,
) {
  const loading = await tab.mainFrame.call('holdStill', undefined);
  try {
    const request = { selector, nth, exact, fullPage: full_page, density, quality: 100, timeoutMs: CAPTURE_MS };
    return { ...(await takePicture(tab, { ...request, format: 'png' }, LIMITS)), loading };
  } catch (error) {
    if (!hasCode(error, 'no_match')) throw error;
    // The selector matched a moment ago, in a search that also enters such frames.
    const advice = "If it is inside a cross-origin frame, give the frame's own selector.";
    throw new ToolError('no_match', `No picture could be taken of ${selector}. ${advice}`);
  } finally {
    await tab.mainFrame.call('releaseStill', undefined, { failIfLoading: true }).catch(ignore);
  }
}

/** The bitmap is in CSS pixels, whatever the density. */
export async function takeShot(tab: Tab, wanted: PictureExpectation, density = 1) {
  // A wait lets other calls go ahead, but one that scrolls or takes a picture of its own would spoil this one.
  const unlock = await tab.state.lock(tab.deadline);
  const { base64, method, truncated, loading } = await takeStillPicture(tab, wanted, density).finally(unlock);
  const file = Buffer.from(base64, 'base64');
  return { file, bitmap: shrink(decodePng(file, 'The picture of the page'), density), method, truncated, loading };
}

export function compareBitmaps(expected: Bitmap, actual: Bitmap, tolerance?: number) {
  const difference = differenceBetween(expected, actual);
  const allowed = tolerance === undefined ? STRAY_PIXELS : tolerance * actual.width * actual.height;
  return { ...difference, isMatch: haveSameSize(expected, actual) && difference.pixels <= allowed };
}

export async function compareWithPage(tab: Tab, wanted: PictureExpectation, baseline: Baseline): Promise<Comparison> {
  const shot = await takeShot(tab, wanted);
  // A picture that this program took is at the page's own scale, so twice the size means that the page has shrunk.
  const exportScale = baseline.method ? undefined : exportScaleOf(baseline, shot.bitmap);
  const scale = haveSameSize(baseline, shot.bitmap) ? 1 : exportScale;
  const expected = shrink(baseline, scale ?? 1);
  const plain = { shot, scale, ...compareBitmaps(expected, shot.bitmap, wanted.tolerance) };
  if (plain.isMatch || !scale || scale === 1) return plain;

  // Letters that are drawn large and then shrunk differ from those that are drawn small, so the page is drawn large too.
  const dense = await takeShot(tab, wanted, scale);
  const alike = { shot: dense, scale, ...compareBitmaps(expected, dense.bitmap, wanted.tolerance) };
  return haveSameSize(expected, dense.bitmap) && alike.pixels < plain.pixels ? alike : plain;
}
