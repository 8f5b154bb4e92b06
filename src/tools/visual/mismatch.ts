import { basename } from 'node:path';
import { ToolError } from '../../core/errors.ts';
import type { Attachment } from '../../core/result.ts';
import { joinNotes, plural, withNotes } from '../../core/text.ts';
import type { Size } from '../../page/pictures.ts';
import { REPLY_LIMITS } from '../../tab/screenshot.ts';
import type { Call } from '../call.ts';
import type { Baseline } from './baseline.ts';
import { shrink } from './bitmaps.ts';
import type { Comparison, PictureExpectation, Shot } from './comparison.ts';
import { type Bitmap, encodePng } from './png.ts';

const HOW_TO_UPDATE = 'arc-control-mcp run --update-screenshots';

const sizeOf = ({ width, height }: Size) => `${width}x${height}`;
const subjectOf = ({ selector }: PictureExpectation) => selector ?? 'The page';

export function loadingNote({ loading }: Shot): string | undefined {
  if (!loading) return undefined;
  return loading === 'page' ? 'The page was still loading.' : `The page's ${loading} were still loading.`;
}

/** What limits the worth of a picture, whether or not it matched. */
export function shotNote(shot: Shot): string | undefined {
  return joinNotes(
    loadingNote(shot),
    shot.truncated && 'A pane that scrolls, or the length of the page, keeps a part of it out of the picture.',
    shot.method === 'rendered' &&
      'The picture was drawn from the DOM, so frames, video and some styles may be missing.',
  );
}

function fittedForReply(bitmap: Bitmap): Attachment {
  for (let factor = Math.ceil(Math.max(bitmap.width, bitmap.height) / REPLY_LIMITS.sidePx); ; factor++) {
    const data = encodePng(shrink(bitmap, factor)).toString('base64');
    if (data.length <= REPLY_LIMITS.base64Chars) return { type: 'image', data, mimeType: 'image/png' };
  }
}

/** An agent gets one picture, since each costs it context. A report gets all three, whole. */
function attachPictures({ caller, attachments }: Call, shot: Shot, baseline?: Baseline, difference?: Bitmap): void {
  if (caller.isAgent) {
    attachments.push(fittedForReply(difference ?? shot.bitmap));
    return;
  }
  const files = { expected: baseline?.file, actual: shot.file, difference: difference && encodePng(difference) };
  for (const shows of ['expected', 'actual', 'difference'] as const) {
    const data = files[shows]?.toString('base64');
    if (data) attachments.push({ type: 'image', data, mimeType: 'image/png', shows });
  }
}

export function missingPicture(call: Call, path: string, shot: Shot): ToolError {
  attachPictures(call, shot);
  const remedy = `To make it, put this step in a flow and run: ${HOW_TO_UPDATE}. Or export a design to that path.`;
  const name = basename(path);
  const details = { expected: { screenshot: name }, actual: { screenshot: null } };
  const error = new ToolError('expectation_failed', `The picture ${path} is missing. ${remedy}`, details);
  return error.because({ code: 'picture_missing', text: name });
}

function sizeAdvice(wanted: PictureExpectation, baseline: Size, page: Size): string | false {
  if (wanted.selector !== undefined) return false;
  const isLonger = baseline.width % page.width === 0 && baseline.height / baseline.width > page.height / page.width;
  if (isLonger && !wanted.full_page) return 'For a picture of more than the viewport, pass full_page.';
  return baseline.width % page.width !== 0 && "An environment's emulate sets the size of the viewport.";
}

export function mismatch(call: Call, wanted: PictureExpectation, path: string, baseline: Baseline, found: Comparison) {
  const { shot, scale, pixels, area, picture } = found;
  attachPictures(call, shot, baseline, picture);
  const share = Number((pixels / (shot.bitmap.width * shot.bitmap.height)).toPrecision(2));
  const problem = scale
    ? `${subjectOf(wanted)} differs from ${path} in ${plural(pixels, 'pixel')}, a share of ${share}.`
    : `${subjectOf(wanted)} has another size than ${path}: it is ${sizeOf(shot.bitmap)}, and the picture is ${sizeOf(baseline)}.`;
  const error = withNotes(
    problem,
    !scale && sizeAdvice(wanted, baseline, shot.bitmap),
    call.caller.isAgent && 'The image shows the difference in red.',
    shotNote(shot),
    baseline.method !== undefined &&
      baseline.method !== shot.method &&
      'Only one of the two pictures was taken with DevTools, and such pictures seldom match.',
    `If the change is meant, run: ${HOW_TO_UPDATE}.`,
  );
  const name = basename(path);
  // A replay is judged by these, so they hold where the pictures differ, and not the less steady count of pixels.
  const differsAt = scale && area ? `${sizeOf(area)} at ${area.x},${area.y}` : undefined;
  return new ToolError('expectation_failed', error, {
    expected: { screenshot: name, size: sizeOf(baseline), tolerance: wanted.tolerance },
    actual: { size: sizeOf(shot.bitmap), differsAt },
    differentPixels: scale && pixels,
  }).because({ code: scale ? 'picture_differs' : 'picture_size', text: name });
}
