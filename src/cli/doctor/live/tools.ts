import { hasCode } from '../../../core/errors.ts';
import { type Finding, fail, note, pass } from '../finding.ts';
import { eventually, type LiveCheckRun, medianTime } from './live-check-run.ts';
import { TITLE } from './site.ts';

/** Text that wrong quoting or encoding would spoil. */
const NAME = 'Zoë "<é>" \\ 日本語 🙂';

export async function opening(run: LiveCheckRun): Promise<Finding> {
  try {
    await run.call('open_url', { url: run.site.url, wait_until_loaded: false });
  } catch (error) {
    if (hasCode(error, 'blocked')) {
      return fail(error.message, 'Unset that guardrail for this one command: the test needs a tab on 127.0.0.1.');
    }
    // A tab that runs no script is for the next checks to explain.
    if (run.session.tabs.ids.length === 0) throw error;
  }
  const hasAsked = await eventually(() => run.site.requestTo('/'));
  return hasAsked ? pass('a new tab was identified, and loaded its page') : fail('The tab never asked for its page.');
}

async function reading(run: LiveCheckRun): Promise<Finding> {
  await run.callOnTab('wait_for_load');
  const outline = JSON.stringify(await run.callOnTab('snapshot'));
  const isWhole = outline.includes('textbox Name') && outline.includes('button Send');
  return isWhole ? pass('snapshot works under a strict content security policy') : fail(`snapshot gave ${outline}`);
}

async function acting(run: LiveCheckRun): Promise<Finding> {
  await run.callOnTab('fill', { selector: 'label=Name', value: NAME });
  const { trusted } = await run.callOnTab('click', { selector: 'button' });
  await eventually(() => run.site.requestTo('/sent'));
  const received = run.site.requestTo('/sent')?.searchParams.get('name');
  if (received !== NAME) return fail(`fill and click said ok, but the site received ${received ?? 'nothing'}.`);
  return pass(`a form was filled and sent, with ${trusted ? 'real' : 'imitated'} input`);
}

async function goingBack(run: LiveCheckRun): Promise<Finding> {
  await run.callOnTab('go_back');
  const { url, title } = await run.callOnTab('get_page_info');
  return url === run.site.url && title === TITLE ? pass('go_back works') : fail('go_back left the tab elsewhere.');
}

async function callTime(run: LiveCheckRun): Promise<Finding> {
  return pass(`${await medianTime(() => run.callOnTab('get_page_info'))} for get_page_info (median)`);
}

/** What an agent does, on any browser. */
export const TOOL_PROBES = { reading, acting, history: goingBack, 'call time': callTime };

export async function cleaningUp(run: LiveCheckRun): Promise<Finding> {
  try {
    await run.call('close_own_tabs');
  } catch (error) {
    if (!hasCode(error, 'unsupported')) throw error;
    return note(`No script can close a tab that has a history, so close "${TITLE}" yourself.`);
  }
  const isClean = run.session.tabs.ids.length === 0;
  return isClean
    ? pass('every tab of the test is closed')
    : fail('A tab of the test is still open.', `Close "${TITLE}".`);
}
