import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Bench, RunningServer } from './bench.ts';
import { freshText } from './measure.ts';

export interface Case {
  tool: string;
  variant?: string;
  args?: object;
  prepare?(): unknown;
  check(reply: string): unknown;
}

type Page = { url: string; rows: number };

const holds = (text: string) => (reply: string) =>
  assert.ok(reply.includes(text), `${text} is not in: ${reply.slice(0, 500)}`);

/** A tool that searches is given something from the last row. */
export function readingCases({ inspector, folder }: RunningServer, { rows }: Page): Case[] {
  const button = `Open order ${rows}.`;
  const selector = `text=${button}`;
  const code = 'document.querySelectorAll("tbody tr").length';
  const mark = freshText();
  const logged = () => inspector.read(`console.error('${mark}')`);
  const fetched = () => inspector.read(`fetch('/${mark}').then((response) => response.text())`);
  function savedAs(name: string) {
    const path = join(folder, name);
    const check = () => holds(button)(readFileSync(path, 'utf8'));
    return { args: { path }, prepare: () => rmSync(path, { force: true }), check };
  }
  return [
    { tool: 'snapshot', check: holds('Open order 1.') },
    { tool: 'snapshot', variant: 'with `query`', args: { query: `customer${rows}@` }, check: holds(button) },
    { tool: 'screenshot', check: holds('"width"') },
    { tool: 'get_page_content', check: holds('customer1@') },
    { tool: 'get_page_content', variant: 'as Markdown', args: { format: 'markdown' }, check: holds('customer1@') },
    { tool: 'get_page_content', variant: 'as CSV', args: { format: 'csv' }, check: holds('customer1@') },
    { tool: 'save_page', variant: 'as CSV', ...savedAs('orders.csv') },
    { tool: 'save_page', variant: 'as text', ...savedAs('orders.txt') },
    { tool: 'get_html', check: holds('customer1@') },
    { tool: 'query_elements', args: { selector: 'tbody button' }, check: holds(`"matched":${rows}`) },
    { tool: 'get_links', args: { query: `Customer ${rows}` }, check: holds(`/customers/${rows}`) },
    { tool: 'get_page_info', check: holds('Orders') },
    { tool: 'wait_for_load', check: holds('Orders') },
    { tool: 'wait_for_selector', args: { selector }, check: holds('"matched":1') },
    { tool: 'expect', args: { selector: 'tbody tr', count: rows }, check: holds(String(rows)) },
    { tool: 'execute_javascript', args: { code }, check: holds(String(rows)) },
    { tool: 'console_messages', prepare: logged, check: holds(mark) },
    { tool: 'network_requests', prepare: fetched, check: holds(mark) },
    { tool: 'diagnose_page', check: holds(mark) },
  ];
}

export function actingCases({ inspector, call, folder }: RunningServer, { rows }: Page): Case[] {
  const button = `Open order ${rows}.`;
  const click = { selector: `text=${button}` };
  const receipt = join(folder, 'receipt.txt');
  writeFileSync(receipt, 'Paid');
  const shows = (text: string) => () => inspector.expect('last.textContent', text);
  const has = (id: string, value: string) => () => inspector.expect(`document.querySelector('#${id}').value`, value);
  const fields = ['Name', 'City'].map((label) => ({ selector: `label=${label}`, value: 'Oslo' }));
  const cases: Case[] = [
    { tool: 'click', args: click, check: shows(button) },
    { tool: 'hover', args: { selector: 'role=button[name="Tip"]' }, check: shows('hovered') },
    { tool: 'drag', args: { from_selector: '#card', to_selector: '#bin' }, check: shows('dropped') },
    { tool: 'scroll', args: { direction: 'down', amount: 500 }, check: () => inspector.expect('scrollY', 500) },
    { tool: 'fill', args: { selector: 'label=Name', value: 'Ada' }, check: has('name', 'Ada') },
    { tool: 'fill_form', args: { fields }, check: has('city', 'Oslo') },
    { tool: 'select_option', args: { selector: '#size', option: 'Large' }, check: has('size', 'Large') },
    { tool: 'press_key', args: { selector: '#name', key: 'a' }, check: has('name', 'a') },
    { tool: 'type', args: { selector: '#name', text: 'Ada' }, check: has('name', 'Ada') },
    {
      tool: 'upload_file',
      args: { selector: '#receipt', paths: [receipt] },
      check: () => inspector.expect('receipt.files[0].text()', 'Paid'),
    },
    {
      tool: 'handle_dialog',
      args: { action: 'accept', prompt_text: 'Because' },
      prepare: () => call('click', { selector: '#ask' }),
      check: shows('Because'),
    },
    { tool: 'batch', args: { steps: [{ tool: 'click', args: click }] }, check: shows(button) },
  ];
  async function undo() {
    await call('hover', { selector: 'h1' });
    await inspector.read(`last.textContent = 'Nothing yet';
      for (const field of document.querySelectorAll('input')) field.value = '';
      size.selectedIndex = 0;
      scrollTo(0, 0);`);
    await inspector.waitUntilIdle();
  }
  return cases.map((entry) => ({ ...entry, prepare: () => undo().then(entry.prepare) }));
}

/** The text has a line for each of the page's rows. Each case opens a page of its own. */
export function fillingCases({ site }: Bench, { inspector, visit }: RunningServer, { rows }: Page): Case[] {
  const value = Array.from({ length: rows }, (_, index) => `Order ${index + 1}`).join('\n');
  const fields = [
    ['of a text area', '<textarea id="notes"></textarea>', 'notes.value'],
    ['of a rich editor', '<div id="notes" contenteditable>Old</div>', 'notes.innerText'],
  ];
  return fields.map(([kind, html, text]) => ({
    tool: 'fill',
    variant: `${kind}, a line a row`,
    args: { selector: '#notes', value },
    prepare: () => visit(site.page(html)),
    check: () => inspector.expect(text, value),
  }));
}

export function loadingCases({ site }: Bench, { inspector, call, visit }: RunningServer, { url }: Page): Case[] {
  const other = site.page('<title>Elsewhere</title>');
  const check = () => inspector.expectLoaded(url);
  return [
    { tool: 'open_url', args: { url, new_tab: false }, prepare: () => visit(other), check },
    { tool: 'go_back', prepare: () => visit(other), check },
    { tool: 'go_forward', prepare: () => call('go_back'), check },
    {
      tool: 'reload_tab',
      prepare: () => inspector.read('window.isOld = true').then(() => inspector.waitUntilIdle()),
      check: () => check().then(() => inspector.expect('window.isOld', undefined)),
    },
  ];
}
