import { type Prompt, procedure } from './prompt.ts';

const PAGE = { name: 'url', description: 'The page; by default the tab in use' };
const opening = (url: string | undefined) =>
  url ? `Call open_url with ${JSON.stringify(url)}.` : 'Call get_current_tab, and pass its id as tab_id from here on.';

const checkApp: Prompt = {
  name: 'check_app',
  title: 'Check an app',
  description: 'Try a described behaviour at a URL, and give a verdict with evidence.',
  arguments: [
    { name: 'url', description: 'Where the app runs', required: true },
    { name: 'behaviour', description: 'What should happen', required: true },
  ],
  needs: ['open_url', 'batch', 'expect'],
  write: ({ url, behaviour }) =>
    procedure(`Check that this holds in the app: ${behaviour}`, [
      `Call open_url with ${JSON.stringify(url)} and snapshot: true.`,
      'Do what a user would in one batch, ending in expect steps for each outcome that was described.',
      'Call diagnose_page: a behaviour that works with errors behind it is worth saying.',
      'If an expectation failed, take a screenshot, and make sure that the fault is the app’s and not the selector’s.',
      'Give the verdict, works or fails, with what you did, what you expected and what the page showed. Call close_own_tabs.',
    ]),
};

const debugPage: Prompt = {
  name: 'debug_page',
  title: 'Debug a page',
  description: 'Find out why a page is broken.',
  arguments: [PAGE, { name: 'problem', description: 'What goes wrong' }],
  needs: ['diagnose_page'],
  write: ({ url, problem }) =>
    procedure(`Find out why the page is broken${problem ? `: ${problem}` : '.'}`, [
      opening(url),
      'Call diagnose_page, and read its coverage: what is missing there was not seen, which is not to say that it is fine.',
      'If the fault needs an action, do it once and call diagnose_page again.',
      'Follow the earliest error: console_messages for its stack, network_requests with include_headers for a failed request.',
      'Name the cause, quote the evidence, and say what to change.',
    ]),
};

const debugPerformance: Prompt = {
  name: 'debug_performance',
  title: 'Debug performance',
  description: 'Find out why a page is slow.',
  arguments: [PAGE],
  needs: ['diagnose_page'],
  write: ({ url }) =>
    procedure('Find out why the page is slow.', [
      opening(url),
      'Call diagnose_page. Poor values: ttfbMs over 800 (the server), lcpMs over 2500, cls over 0.1, a long task over 200 ms (script).',
      'Call network_requests, and look for slow, repeated or chained requests.',
      'If you opened the tab, call reload_tab and diagnose_page again, to tell a cold cache from a slow page.',
      'Give the largest cost first, with its figure and what would cut it.',
    ]),
};

export const DEBUGGING_PROMPTS = [checkApp, debugPage, debugPerformance];
