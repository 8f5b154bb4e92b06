export const ORIGIN = 'http://127.0.0.1:3000';
export const FOLDER = '/home/me/shop';

export interface ExampleCall {
  tool: string;
  args: Record<string, unknown>;
  /** The heading that it is shown under. A call that only prepares the next has none. */
  heading?: string;
}

export const FAILURE_HEADING = 'Failures';

/** An action of the tool that has keys of its own is named after it, as in `flow save`. */
function show(heading: string, args = {}): ExampleCall {
  const [tool, action] = heading.split(' ');
  return { tool, args: { action, ...args }, heading };
}

const prepare = (tool: string, args = {}): ExampleCall => ({ tool, args });

const HELP = `${ORIGIN}/help`;
const BUG = `${FOLDER}/hours.bug`;
const helpSays = (text: string) => [
  { tool: 'open_url', args: { url: HELP } },
  { tool: 'expect', args: { selector: 'p', text, timeout_ms: 0 } },
];

/** One session in Chromium, on the site in shop.ts. Ids are numbered as they first appear: `tab-1`, `run-1`. */
export const CALLS = [
  show('open_url', { url: `${ORIGIN}/` }),
  prepare('wait_for_selector', { selector: 'body[data-ready]' }),
  show('wait_for_load'),
  show('get_current_tab'),
  show('list_tabs', { scope: 'own' }),
  show('switch_to_tab', { tab_id: 'tab-1' }),
  show('snapshot'),
  show('screenshot', { selector: 'label=Strength' }),
  show('get_page_content', { selector: '#basket' }),
  show('get_html', { selector: '#basket' }),
  show('query_elements', { selector: 'text=Help' }),
  show('get_links'),
  show('get_page_info'),
  show('console_messages'),
  show('network_requests', { url_contains: '/api/' }),
  show('diagnose_page'),
  show('save_page', { path: `${FOLDER}/basket.txt`, selector: '#basket' }),
  show('drag', { from_x: 8, from_y: 10, to_x: 199, to_y: 10 }),
  show('click', { selector: 'text=Add Sencha' }),
  show('expect', { selector: '#basket', text: 'Sencha' }),
  { ...prepare('expect', { selector: '#basket', text: 'Assam', timeout_ms: 0 }), heading: FAILURE_HEADING },
  show('hover', { selector: 'text=Delivery' }),
  show('wait_for_selector', { selector: '#tip' }),
  show('fill', { selector: 'label=Name', value: 'Ada' }),
  show('press_key', { key: 'Tab' }),
  show('type', { selector: 'label=Town', text: 'York' }),
  show('fill_form', { fields: [{ selector: 'label=Town', value: 'Leeds' }] }),
  show('select_option', { selector: 'label=Size', option: 'Large' }),
  show('upload_file', { selector: 'label=Gift note', paths: [`${FOLDER}/note.txt`] }),
  prepare('click', { selector: 'text=Start again' }),
  show('handle_dialog', { action: 'accept' }),
  show('execute_javascript', { code: 'document.links.length' }),
  show('batch', { steps: [{ tool: 'expect', args: { title_contains: 'Tea' } }] }),
  show('emulate', { width: 800, height: 600, color_scheme: 'dark' }),
  show('scroll', { amount: 300 }),
  show('storage list'),
  show('storage clear', { confirm: true }),
  show('mock_requests', { action: 'add', url_contains: '/api/stock', body: '{"sencha": 3}' }),
  show('http_request', { url: `${ORIGIN}/api/teas` }),
  prepare('open_url', { url: HELP, new_tab: false }),
  show('go_back'),
  show('go_forward'),
  show('reload_tab'),
  show('stop_loading'),
  show('arc_status'),
  show('close_tab'),
  prepare('open_url', { url: HELP }),
  show('close_own_tabs'),
  show('probe_page', { urls: [HELP] }),
  show('crawl_site', { url: `${ORIGIN}/` }),

  show('flow save', { name: 'help', steps: helpSays('Mondays') }),
  show('flow get', { name: 'help' }),
  show('flow list'),
  show('flow export', { name: 'help' }),
  show('flow import', { path: `${FOLDER}/api.json` }),
  show('environment set', { name: 'local', base_url: ORIGIN, variables: { TEA: 'Sencha' } }),
  show('environment get', { name: 'local' }),
  show('environment list'),
  show('environment delete', { name: 'local', confirm: true }),
  prepare('flow', { action: 'save', name: 'hours', steps: helpSays('Fridays') }),
  show('run_flows', { names: ['help', 'hours'] }),
  show('runs list'),
  show('runs get', { run_id: 'run-1', query: 'help' }),
  show('runs cancel', { run_id: 'run-1' }),
  show('runs trend', { query: 'help' }),
  show('runs triage'),
  show('runs impact', { old: `${FOLDER}/api.json`, new: `${FOLDER}/api-next.json` }),
  show('flow delete', { name: 'help', confirm: true }),
  show('bug capture', { path: BUG, run_id: 'run-1', sign: true }),
  show('bug inspect', { path: BUG }),
  show('bug diff', { path: BUG, other_path: BUG }),
  show('bug verify', { path: BUG }),
  show('bug replay', { path: BUG }),
];

/** Only Arc has spaces, so these run on its stand-in. */
export const ARC_CALLS = [show('list_spaces'), show('focus_space', { space: 'Work' })];
