import type { Step } from '../format.ts';
import { NotExportable } from './code.ts';

const ANSWER = ['dialog', 'prompt_text'];
const ACTION = ['timeout_ms', 'settle_ms', ...ANSWER];
const TARGETED = ['selector', 'nth', 'exact', ...ACTION];
const AIMED = [...TARGETED, 'x', 'y', 'modifiers'];
const LOAD = ['wait_until_loaded', 'timeout_ms', 'dialog'];
const DRAG_ENDS = ['from', 'to'].flatMap((end) => ['selector', 'nth', 'x', 'y'].map((name) => `${end}_${name}`));
/** These only shape a reply. */
const OF_REPLY = ['snapshot', 'verbose', 'max_chars'];

/** The arguments that the export carries over. One that a tool gains later is refused until it is listed here. */
const EXPORTED: Record<string, string[]> = {
  open_url: ['url', 'new_tab', ...LOAD],
  go_back: LOAD,
  go_forward: LOAD,
  reload_tab: LOAD,
  stop_loading: [],
  close_tab: ['dialog'],
  click: [...AIMED, 'button', 'click_count'],
  hover: AIMED,
  drag: [...DRAG_ENDS, 'path', 'steps', 'exact', ...ACTION],
  scroll: [...TARGETED, 'direction', 'amount'],
  fill: [...TARGETED, 'value', 'submit'],
  fill_form: ['fields', ...ACTION],
  select_option: [...TARGETED, 'option', 'options', 'by'],
  press_key: [...TARGETED, 'key'],
  type: [...TARGETED, 'text', 'clear', 'delay_ms'],
  upload_file: [...TARGETED, 'paths'],
  handle_dialog: ['action', 'prompt_text'],
  expect: [
    'selector',
    'nth',
    'exact',
    'text',
    'value',
    'count',
    'state',
    'url_contains',
    'title_contains',
    'timeout_ms',
  ],
  wait_for_selector: ['selector', 'exact', 'state', 'timeout_ms'],
  wait_for_load: ['url_contains', 'timeout_ms'],
  execute_javascript: ['code', 'world', 'timeout_ms'],
  http_request: ['url', 'method', 'headers', 'body', 'status', 'timeout_ms'],
  get_page_content: ['selector', 'exact', 'first_only', 'timeout_ms'],
};
const STEP_KEYS = ['tool', 'args', 'fallbacks', 'tab', 'opensTab', 'downloads', 'saveAs'];

export function refuseUnknownParts(step: Step): void {
  const known = EXPORTED[step.tool];
  if (!known) throw new NotExportable('Playwright has no such step');
  const unknown = [
    ...Object.keys(step).filter((key) => !STEP_KEYS.includes(key)),
    ...Object.keys(step.args).filter((name) => !known.includes(name) && !OF_REPLY.includes(name)),
  ];
  if (unknown.length > 0) throw new NotExportable(`Playwright has no plain equivalent of ${unknown.join(' or ')}`);
}
