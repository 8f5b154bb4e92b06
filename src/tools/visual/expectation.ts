import { z } from 'zod/v3';
import type { Deadline } from '../../core/deadline.ts';
import { ToolError } from '../../core/errors.ts';
import type { Expectation } from '../../page/reading/expectations.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { name } from '../fields.ts';
import type { ArgsOf } from '../tool.ts';

/** The arguments of `expect` that judge a page by axe-core or by a picture. */
export const VISUAL_SHAPE = {
  accessible: z.boolean().optional().describe('true: axe-core finds no violation in the page or selector'),
  screenshot: name()
    .optional()
    .describe('A PNG that the viewport or selector must match: beside the flow, in the flows folder, or absolute'),
  full_page: z.boolean().optional().describe('screenshot is of the whole page'),
  tolerance: z.number().min(0).max(1).optional().describe('The share of pixels that may differ, such as 0.01'),
};

type VisualArgs = ArgsOf<typeof VISUAL_SHAPE> & Pick<Expectation, 'selector' | 'nth' | 'exact' | 'state' | 'count'>;

export const isVisual = ({ accessible, screenshot }: VisualArgs) => Boolean(accessible || screenshot);

export function checkVisualArguments(args: VisualArgs): void {
  const { selector, state, count, screenshot, full_page, tolerance } = args;
  const refuse = (problem: string) => new ToolError('invalid_arguments', problem);
  if (screenshot === undefined && (full_page || tolerance)) throw refuse('full_page and tolerance need a screenshot.');
  if (screenshot !== undefined && !/\.png$/i.test(screenshot)) throw refuse('screenshot: The name must end in .png.');
  if (full_page && selector !== undefined) throw refuse('Give selector or full_page, not both.');
  if (isVisual(args) && (state === 'absent' || state === 'hidden' || count === 0)) {
    throw refuse('accessible and screenshot need an element that is visible.');
  }
}

/** Gives the notes of the checks. Their libraries are loaded here, so that no other call pays for them. */
export async function expectVisual(args: VisualArgs, tab: Tab, wait: Deadline, call: Call) {
  const { accessible, screenshot } = args;
  const notes: (string | undefined)[] = [];
  if (accessible) {
    const { expectAccessible } = await import('./accessibility.ts');
    notes.push(await expectAccessible(tab, args, wait));
  }
  if (screenshot) {
    const { expectScreenshot } = await import('./screenshot.ts');
    notes.push(await expectScreenshot(tab, { ...args, screenshot }, wait, call));
  }
  return notes;
}
