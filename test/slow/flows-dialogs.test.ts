import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { exportProject } from '../flows/playwright.ts';
import { sees, step, workspace } from '../flows/shop.ts';
import { startApp } from '../support/drivers.ts';
import { useFullChromium } from '../support/headless-shell.ts';
import { tempFolder } from '../support/server.ts';

useFullChromium();

const PIN = 'pin-4821-77';
const PAGE = `<button id="wipe" onclick="say(confirm('Wipe?'))">Wipe</button>
  <button id="unlock" onclick="setTimeout(() => say(confirm('Unlock?') && prompt('PIN?').length), 50)">Unlock</button>
  <button id="name" onclick="say(prompt('Name?', 'Untitled'))">Name</button>
  <button id="pick" onclick="pickFile()">Pick</button>
  <p id="zone" ondragover="return false" ondrop="say(event.dataTransfer.files.length); return false">Zone</p>
  <output></output><script>
    function say(text) { document.querySelector('output').append(text + ';') }
    function pickFile() {
      const input = Object.assign(document.createElement('input'), { type: 'file' });
      input.onchange = () => say(input.files[0].name);
      input.click();
    }
  </script>`;

it('records answers, uploads and a download over Apple Events, which replay on Chromium and in Playwright', async (t) => {
  const folder = tempFolder();
  const [file, secrets] = ['note.txt', 'secrets.env'].map((name) => join(folder, name));
  writeFileSync(file, 'A note');
  writeFileSync(secrets, `PIN=${PIN}\n`);
  const env = { ...workspace().env, ARC_MCP_FILE_ROOTS: folder, ARC_MCP_SECRETS: secrets };
  const arc = await startApp(t, 'arc', { env });
  const headers = { 'content-disposition': 'attachment' };
  const report = arc.site.file('figures', 'application/octet-stream', { headers, path: '/report' });
  await arc.open(PAGE);
  const steps = [
    step('click', { selector: '#wipe' }),
    step('click', { selector: '#unlock', dialog: 'accept', prompt_text: '{{secret:PIN}}' }),
    step('open_url', { url: report }),
    step('click', { selector: '#name', dialog: 'accept' }),
    step('upload_file', { selector: '#pick', paths: [file] }),
    step('upload_file', { selector: '#zone', paths: [file] }),
    sees(`false;${PIN.length};Untitled;note.txt;1;`, 5000),
  ];
  await arc.ok('batch', { steps });
  await arc.ok('flow', { action: 'save', name: 'answers' });

  const chromium = await startApp(t, 'chromium', { env });
  await chromium.ok('run_flows', { names: ['answers'] });
  const run = await exportProject(chromium.server, ['answers']);
  const { passed, errors } = await run({ env: { PIN } });
  assert.deepEqual([passed, errors], [1, []]);
  assert.equal(arc.site.requestsTo('/report').length, 3);
});
