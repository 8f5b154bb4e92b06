import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { onEveryEngine } from '../../support/drivers.ts';
import { tempFolder } from '../../support/server.ts';
import { underStrictPolicy } from '../../support/strict-policy.ts';

const root = tempFolder();
const [notes, plan] = ['notes.txt', 'plan.txt'].map((name) => join(root, name));
writeFileSync(notes, 'Buy milk');
writeFileSync(plan, 'Ship it');

const BUTTON = '<button id="go">Open a file</button><p id="out"></p>';
const SHOW = `async function show(files) {
  out.textContent = await Promise.all([...files].map(async (file) => file.name + ': ' + (await file.text())));
}
function newInput() {
  const input = Object.assign(document.createElement('input'), { type: 'file' });
  input.onchange = () => { show(input.files); input.value = '' };
  return input;
}`;
const attached = (script: string) => `const input = newInput(); input.hidden = true; out.after(input); ${script}`;

const WAYS_TO_OPEN = {
  'click() on an input outside the document': 'newInput().click()',
  'showPicker() on one': 'newInput().showPicker()',
  'an event dispatched at one': "newInput().dispatchEvent(new MouseEvent('click'))",
  'an input that is attached for a moment': attached('input.click(); input.remove()'),
  'the label of an input that keeps its clicks to itself': attached(`input.id = 'field';
    input.onclick = (event) => event.stopPropagation();
    const label = Object.assign(document.createElement('label'), { htmlFor: 'field' });
    out.after(label); label.click()`),
  'a label outside the document':
    "const label = document.createElement('label'); label.append(newInput()); label.click()",
  'an input in a closed shadow root':
    "go.after(document.createElement('span')); go.nextSibling.attachShadow({ mode: 'closed' }).appendChild(newInput()).click()",
  'a click after a request': "fetch('/ticket').then(() => newInput().click())",
};

function declare(app) {
  const open = (html: string, script: string) => app.open(`${html}<script>${SHOW}; ${script}</script>`);
  const upload = (args = {}) => app.ok('upload_file', { selector: '#go', paths: [notes], ...args });
  const shows = (text: string) => app.until(`out.textContent === ${JSON.stringify(text)}`);

  for (const [way, script] of Object.entries(WAYS_TO_OPEN)) {
    it(`uploads through a button that opens its chooser by ${way}`, async () => {
      await open(BUTTON, `go.onclick = () => { ${script} }`);
      const { files, verified } = await upload();
      assert.deepEqual([files, verified], [[{ name: 'notes.txt', size: 8 }], undefined]);
      await shows('notes.txt: Buy milk');
    });
  }

  if (app.driver !== 'safari') {
    it('answers showOpenFilePicker', async () => {
      await open(
        BUTTON,
        `go.onclick = async () =>
        show(await Promise.all((await showOpenFilePicker({ multiple: true })).map((handle) => handle.getFile())))`,
      );
      await upload({ paths: [notes, plan] });
      await shows('notes.txt: Buy milk,plan.txt: Ship it');
    });
  }

  it('gives the files to the chooser that the button opens, and not to an input beside it', async () => {
    await open(`<div><input id="avatar" type="file" hidden>${BUTTON}</div>`, 'go.onclick = () => newInput().click()');
    await upload();
    await shows('notes.txt: Buy milk');
    assert.equal(await app.read('avatar.files.length'), 0);
  });

  it('uploads in a frame, after a confirm', async () => {
    const framed = app.site.page(`${BUTTON}<script>${SHOW};
      go.onclick = () => confirm('Replace it?') && newInput().click()</script>`);
    await app.open(`<iframe src="${framed}"></iframe>`);
    await upload({ dialog: 'accept' });
    await app.until("frames[0].out.textContent === 'notes.txt: Buy milk'");
  });

  it('drops on a zone whose overlay takes the drop', async () => {
    await open(
      `<div id="go" style="height: 80px">Drop files here</div><p id="out"></p>
      <div id="overlay" hidden style="position: fixed; inset: 0"></div>`,
      `go.ondragenter = (event) => { overlay.hidden = !event.dataTransfer.types.includes('Files') };
      overlay.ondragover = (event) => event.preventDefault();
      overlay.ondrop = (event) => { event.preventDefault(); overlay.hidden = true; show(event.dataTransfer.files) }`,
    );
    assert.equal((await upload({ paths: [notes, plan] })).verified, undefined);
    await shows('notes.txt: Buy milk,plan.txt: Ship it');
  });

  it('drops on a zone that reads files through their entries', async () => {
    await open(
      '<p id="go" ondragover="return false">Drop files here</p><p id="out"></p>',
      `go.ondrop = (event) => {
        event.preventDefault();
        event.dataTransfer.items[0].webkitGetAsEntry().file((file) => show([file]));
      }`,
    );
    await upload();
    await shows('notes.txt: Buy milk');
  });

  it('does not claim a drop that the page only kept from the browser', async () => {
    await open('<p id="go">Terms</p>', 'ondragover = ondrop = (event) => event.preventDefault()');
    assert.equal((await upload()).verified, false);
  });

  it('fails where nothing takes files, and for more files than the chooser takes', async () => {
    await open(
      `${BUTTON}<form onsubmit="out.append('Sent'); return false"><button id="send">Send</button></form>`,
      'go.onclick = () => newInput().click()',
    );
    const { error } = await app.fails('not_actionable', 'upload_file', {
      selector: '#send',
      paths: [notes],
      timeout_ms: 100,
    });
    assert.match(error, /opened no chooser/);
    await app.fails('value_rejected', 'upload_file', { selector: '#go', paths: [notes, plan] });
    assert.equal(await app.read('out.textContent'), '');
  });

  it('under a strict policy, catches an attached input, and a detached one or says why not', async () => {
    const openStrict = (script: string) =>
      app.open(...underStrictPolicy(app.site, BUTTON, `${SHOW}; go.onclick = () => { ${script} }`));
    await openStrict(attached('input.click()'));
    await upload();
    await shows('notes.txt: Buy milk');

    await openStrict('newInput().click()');
    if (app.devtools || app.driver === 'safari') return upload().then(() => shows('notes.txt: Buy milk'));
    const { error } = await app.fails('unsupported', 'upload_file', {
      selector: '#go',
      paths: [notes],
      timeout_ms: 100,
    });
    assert.match(error, /Content Security Policy.*DevTools/);
  });

  it('says to use upload_file when a click asks for a chooser', async () => {
    await open(
      `${BUTTON}<label id="pick">Pick <input type="file" hidden></label>`,
      'go.onclick = () => newInput().click()',
    );
    for (const selector of ['#go', '#pick']) {
      const { note } = await app.ok('click', { selector });
      assert.match(note, /upload_file/);
      assert.doesNotMatch(note, /wait/);
    }
  });
}

onEveryEngine('file choosers and drop zones', declare, { reusesTab: true, env: { ARC_MCP_FILE_ROOTS: root } });
