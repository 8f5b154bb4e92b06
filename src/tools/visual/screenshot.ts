import type { Deadline } from '../../core/deadline.ts';
import { ToolError } from '../../core/errors.ts';
import { joinNotes } from '../../core/text.ts';
import { admitPicture } from '../../flows/picture-path.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { readBaseline, writeBaseline } from './baseline.ts';
import { compareBitmaps, compareWithPage, type PictureExpectation, type Shot, takeShot } from './comparison.ts';
import { loadingNote, mismatch, missingPicture, shotNote } from './mismatch.ts';
import { retry } from './retry.ts';

/** How long a page must look the same before its picture is kept. */
const STEADY_MS = 400;
const MIN_STEADYING_MS = 3_000;

/** A picture of a page that is still changing would fail every later run. */
async function takeSteadyShot(tab: Tab, wanted: PictureExpectation, path: string, wait: Deadline): Promise<Shot> {
  const attempt = async () => {
    const before = await takeShot(tab, wanted);
    await wait.sleep(STEADY_MS);
    const shot = await takeShot(tab, wanted);
    return { shot, isSteady: !shot.loading && compareBitmaps(before.bitmap, shot.bitmap, wanted.tolerance).isMatch };
  };
  const steadying = tab.deadline.within(Math.max(wait.remainingMs, MIN_STEADYING_MS));
  const isFinal = (last: { isSteady: boolean }) => last.isSteady && !tab.link.events?.hasPendingRequests;
  const { shot, isSteady } = await retry(steadying, attempt, isFinal);
  if (isSteady) return shot;
  const reason =
    loadingNote(shot) ?? 'The page keeps changing. Give a selector for a part that does not, or a tolerance.';
  throw new ToolError('timed_out', `${path} was not written. ${reason}`);
}

/** Waits until the page matches its picture. Only in a run that updates pictures does it write one. */
export async function expectScreenshot(tab: Tab, wanted: PictureExpectation, wait: Deadline, call: Call) {
  const path = await admitPicture(call.session.host, wanted.screenshot);
  const check = async (mayWrite: boolean) => {
    const baseline = await readBaseline(path);
    if (baseline) {
      const attempt = () => compareWithPage(tab, wanted, baseline);
      const found = await retry(wait, attempt, ({ isMatch, shot }) => isMatch && !shot.loading);
      const scaleNote = found.scale !== 1 && `The picture was treated as an export at ${found.scale}x.`;
      if (found.isMatch) return { note: joinNotes(scaleNote, shotNote(found.shot)) };
      if (!mayWrite) throw mismatch(call, wanted, path, baseline, found);
    } else if (!mayWrite) {
      throw missingPicture(call, path, await retry(wait, () => takeShot(tab, wanted), Boolean));
    }
    const { file, method } = await takeSteadyShot(tab, wanted, path, wait);
    await writeBaseline(path, file, method);
    return { written: baseline ? ('replaced' as const) : ('created' as const) };
  };
  const { pictureUpdates } = call.caller;
  return (await (pictureUpdates ? pictureUpdates.during(path, check) : check(false))).note;
}
