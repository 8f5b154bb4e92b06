import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually } from '../support/wait.ts';
import { doJobs, UPLOADS } from './jobs.ts';
import { startJupyterLab } from './servers/jupyterlab.ts';
import { PASSWORD } from './servers/serve.ts';

const BYTES = Buffer.from([0, 255, 13, 10, 128]);
const CODE = 'def twice(n):\n    return n * 2\n\nprint(twice(2121))';

/** A workspace of its own, so that nothing is restored from an earlier job. */
async function openLauncher(agent, origin: string, workspace: string) {
  await agent.open(`${origin}/lab/workspaces/${workspace}`);
  await agent.expect({ selector: 'role=button[name="Terminal"]', state: 'visible' });
}

async function upload(agent, name: string) {
  const path = join(UPLOADS, `${name}.bin`);
  await writeFile(path, BYTES);
  await agent.call('upload_file', { selector: await agent.find('button Upload Files'), paths: [path] });
}

function whenWritten(path: string) {
  return eventually(async () => {
    const bytes = await readFile(path).catch(() => undefined);
    return bytes?.length ? bytes : undefined;
  });
}

doJobs('JupyterLab', startJupyterLab, {
  async 'signs in to JupyterLab'(agent, { origin }) {
    await agent.open(`${origin}/lab`);
    await agent.fill('textbox Password or token:', PASSWORD, { submit: true });
    await agent.expect({ title_contains: 'JupyterLab' });
  },

  async 'writes and runs a cell'(agent, { origin, api }, name) {
    await openLauncher(agent, origin, name);
    await agent.click('heading Notebook', /^button Python 3/);
    await agent.expect({ text: 'Idle' });
    await agent.call('fill', { selector: await agent.find('draggable [ ]:', 'textbox'), value: CODE });
    await agent.call('press_key', { key: 'Shift+Enter' });
    await agent.expect({ text: '4242' });
    await agent.call('press_key', { key: 'ControlOrMeta+S' });
    await agent.expect({ text: 'Rename file' });
    await agent.fill('textbox File name', `${name}.ipynb`);
    await agent.click('button Rename and Save');
    await agent.expect({ text: 'Saving completed' });

    const [cell] = (await api(`/contents/${name}.ipynb`)).content.cells;
    assert.deepEqual([cell.source, cell.outputs[0].text], [CODE, '4242\n']);
  },

  async 'uses the terminal'(agent, { origin, files }, name) {
    await openLauncher(agent, origin, name);
    await agent.click('button Terminal');
    await agent.expect({ selector: 'role=textbox[name="Terminal input"]', state: 'present' });
    const selector = await agent.find('textbox Terminal input');
    await agent.call('type', { selector, text: `echo "$((6 * 707))" | tee ~/files/${name}.txt` });
    await agent.call('press_key', { selector, key: 'Enter' });
    const { snapshot } = await agent.call('snapshot', { query: 'Terminal input' });
    if (!snapshot.includes('drawn on a canvas')) await agent.expect({ text: '4242' });

    assert.equal(String(await whenWritten(join(files, `${name}.txt`))), '4242\n');
  },

  async 'uploads a file'(agent, { origin, files }, name) {
    await openLauncher(agent, origin, name);
    await upload(agent, name);

    assert.deepEqual(await whenWritten(join(files, `${name}.bin`)), BYTES);
  },

  async 'sees an uploaded file appear in the list'(agent, { origin }, name) {
    await openLauncher(agent, origin, name);
    await upload(agent, name);
    // A notice names the file too.
    await agent.call('expect', { selector: '.jp-DirListing-itemText', text: `${name}.bin`, timeout_ms: 15_000 });
  },
});
