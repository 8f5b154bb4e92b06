import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';
import { lineWith, refOf } from '../../support/outline.ts';

const STYLE = `<style>i, svg, img, x-icon, button { display: inline-block; min-width: 16px; height: 16px; width: 16px }
  .card, .act { cursor: pointer }</style>
  <script>var log = []; onclick = ({ target }) => log.push(target.closest('[id]')?.id)</script>`;

inOneTab('what has no words', (app) => {
  async function linesOf(html: string, afterLoad = '') {
    await app.open(STYLE + html);
    if (afterLoad) await app.read(`document.body.insertAdjacentHTML('beforeend', ${JSON.stringify(afterLoad)})`);
    const { snapshot } = await app.ok('snapshot');
    return { snapshot, lines: snapshot.replace(/\[e\d+\] /g, '').split('\n') };
  }

  it('names an icon button by whatever tells it apart', async () => {
    const buttons = {
      'trash can': '<button><i class="fa-solid fa-trash-can fa-lg"></i></button>',
      printer: '<button class="btn"><i class="bi bi-printer"></i></button>',
      pencil: '<button><svg class="icon"><use xlink:href="#icon-pencil"/></svg></button>',
      Download: '<button><svg aria-hidden="true"><title>Download</title></svg></button>',
      'Copy link': '<button data-bs-original-title="Copy link"><i class="icon-chain"></i></button>',
      gear: '<button><svg class="svg octicon-gear"></svg></button>',
      'more vert': '<button><svg class="MuiSvgIcon-root css-1x2" data-testid="MoreVertIcon"></svg></button>',
      star: '<button><x-icon name="star"></x-icon></button>',
      archive: '<button><i class="material-icons" aria-hidden="true">archive</i></button>',
      bell: '<button><i class="icon icon-bell">&#xe901;</i></button>',
      share: '<button><img alt="" src="/img/share.svg?v=2"></button>',
      'zoom in': '<button id="zoomInButton"><svg></svg></button>',
      close: '<button class="btn-close"></button>',
      link: '<button class="app-ui-button app-ui-button-small"><i class="fa fa-link"></i></button>',
      'caret down': '<button><i class="fa fa-caret-down"></i><i class="fa fa-lock" style="display:none"></i></button>',
      folder: '<button><svg data-icon="set:folder"><path class="app-icon-selectable" d="M0 0h9v9"/></svg></button>',
      'app pager': '<button class="app-ui-button app-pager"></button>',
      '✕': '<style>.k::before { content: "✕" }</style><button><i class="k"></i></button>',
      Save: '<button aria-label="Save"><i class="fa fa-floppy"></i></button>',
    };
    const { lines } = await linesOf(Object.values(buttons).join(''));
    assert.deepEqual(
      lines,
      Object.keys(buttons).map((name) => `button ${name}`),
    );
    await app.ok('click', { selector: 'role=button[name="zoom in"]' });
    assert.deepEqual(await app.read('log'), ['zoomInButton']);
  });

  it('tells fields and pictures apart that have no label', async () => {
    app.site.file('<svg xmlns="http://www.w3.org/2000/svg"/>', 'image/svg+xml', { path: '/larger.svg' });
    const { lines } = await linesOf(`<input name="userid"><select name="rows"><option>10</select>
      <input title="[F]" placeholder="Search"><img class="act" alt="" src="/larger.svg">
      <img onclick="" src="/wrap.gif"><img class="act" alt="Logo" src="/l.gif">`);
    assert.deepEqual(lines, [
      'textbox userid',
      'combobox rows = 10 (options: 10)',
      'textbox [F] (placeholder: Search)',
      'clickable larger',
      'clickable wrap',
      'clickable Logo',
    ]);
  });

  it('gives refs to the controls in a clickable row, and not to its decoration', async () => {
    const { snapshot, lines } = await linesOf(`
      <div class="card"><i class="icon-file"></i> <b>Budget</b> <span id="edit" class="act">Edit</span>
        <span><i id="pin" title="Pin"></i><svg id="bin" class="lucide-trash"><path d="M0 0h9v9"/></svg></span>
        <i class="icon-chevron-right"></i></div>
      <div role="tab">Notes <i id="shut" data-tooltip="Close tab"></i></div>
      <table><tr class="card"><td>Ada<td><i id="mail" class="fa fa-envelope"></i></table>
      <div class="card"><i class="fa fa-plus"></i></div><a href="/">Help <i class="icon-external"></i></a>`);
    assert.deepEqual(
      lines.map((line) => line.trim()),
      [
        ...['clickable Budget', 'clickable Edit', 'clickable Pin', 'clickable trash'],
        ...[
          'tab Notes',
          'clickable Close tab',
          'table',
          'row Ada',
          'clickable envelope',
          'clickable plus',
          'link Help',
        ],
      ],
    );
    for (const name of ['Edit', 'Pin', 'trash', 'Close tab', 'envelope']) {
      await app.ok('click', { selector: refOf(snapshot, name) });
    }
    assert.deepEqual(await app.read('log'), ['edit', 'pin', 'bin', 'shut', 'mail']);
  });

  it('gives a control one line, however it is wrapped', async () => {
    const component = (inside) => `<x-button tabindex="0" style="display:inline-flex"><template shadowrootmode="open">
      ${inside}</template>Run</x-button>`;
    const { lines } = await linesOf(`${component('<button><slot></slot></button>')}
      ${component('<slot></slot><button>Stop</button>')}
      <div role="tab" title="Files" style="width:60px"><div><svg data-icon="folder"></svg></div><div></div></div>
      <span tabindex="0" title="Home"><svg class="act" data-icon="house"></svg></span>
      <div tabindex="0" role="presentation" style="height:9px"><div class="menu-itemSubmenuIcon"></div></div>`);
    assert.deepEqual(lines, ['button Run', 'clickable Run', '  button Stop', 'tab Files', 'clickable Home']);
  });

  it('gives refs to what its cursor says can be dragged, and to the handles on it', async () => {
    const port = (side, x) => `<g class="port-${side}"><rect class="port" x="${x}" width="9" height="9"/></g>`;
    const { snapshot, lines } = await linesOf(`<style>.port { cursor: crosshair }</style>
      <div style="cursor:grab"><b>Timer</b></div>
      <svg style="width:300px;height:90px;cursor:crosshair"><g style="cursor:move"><rect width="90" height="30"/>
        ${port('input', 0)}<text y="20">Filter</text>${port('output', 90)}</g></svg>
      <script>onmousedown = onmouseup = ({ target }) => log.push(target.parentNode.getAttribute('class'));
        onclick = null</script>`);
    assert.deepEqual(lines, [
      'draggable Timer',
      'draggable Filter',
      '  draggable port input',
      '  draggable port output',
    ]);
    await app.call('drag', { from_selector: refOf(snapshot, 'output'), to_selector: refOf(snapshot, 'input') });
    assert.deepEqual(await app.read('log'), ['port-output', 'port-input']);
  });

  it('keeps the refs of a pane and of the icons in it while its content changes', async () => {
    const part = (id) =>
      `<div id="${id}"><a id="${id}Help" href="#"><i class="icon-${id}"></i></a><p>Of ${id}</p></div>`;
    const { snapshot } = await linesOf(`<section>${part('palette')}${part('sidebar')}</section>
      <div id="sheet" tabindex="0" style="height:50px;overflow:auto"><p style="height:200px;margin:0">Empty</p></div>`);
    await app.read("sidebar.lastChild.textContent = sheet.firstChild.textContent = 'Something else'");
    for (const name of ['link sidebar', 'clickable Empty']) await app.ok('click', { selector: refOf(snapshot, name) });
    assert.deepEqual(await app.read('log'), ['sidebarHelp', 'sheet']);
  });

  it('gives a line to a canvas, a PDF and a closed shadow root, and none to an empty box', async () => {
    const closed = '<template shadowrootmode="closed"><button>Pay</button></template>';
    const pdf = app.site.file('%PDF-1.4', 'application/pdf', { path: '/terms.pdf' });
    // A page with these never ends its load in an engine that has no viewer.
    const documents = `<embed src="${pdf}"><object data="${pdf}" title="Terms" width="99" height="99"></object>`;
    const { snapshot, lines } = await linesOf(
      `<canvas id="chart" aria-label="Sales" width="200" height="90">Old</canvas>
      <pay-box>${closed}</pay-box><div>${closed}</div><section>${closed}<p>Never slotted</p></section>
      <div style="position:relative;height:40px"><div style="position:absolute;inset:0"></div></div>
      <div style="height:40px"></div><div style="padding:20px"></div><x-gap style="display:block;height:40px"></x-gap>
      <div style="display:flex;height:40px"><div style="flex:1"></div><div style="width:40px"></div></div>`,
      documents,
    );
    const component = (tag) => `component ${tag} (unreadable: probably a closed shadow root)`;
    assert.deepEqual(lines, [
      'canvas Sales (200x90)',
      ...['pay-box', 'div', 'section'].map(component),
      ...[`pdf (get_page_content reads it: ${pdf})`, `pdf Terms (get_page_content reads it: ${pdf})`],
    ]);
    await app.ok('click', { selector: refOf(snapshot, 'canvas') });
    assert.deepEqual(await app.read('log'), ['chart']);
  });

  it('shows a toast that is fixed to the viewport, although the box that holds it has no size', async () => {
    const box = (style, inside) => `<div style="height:0;overflow:hidden;${style}"><div>${inside}</div></div>`;
    const toast = (text) => `<p style="position:fixed;top:50px">${text} <a id="undo" href="#">Undo</a></p>`;
    const { snapshot, lines } = await linesOf(
      box('', toast('Archived')) + box('transform:scale(1)', toast('Clipped')) + box('', '<a href="#">Folded</a>'),
    );
    assert.deepEqual(lines, ['Archived', 'link Undo']);
    await app.ok('click', { selector: refOf(snapshot, 'Undo') });
    assert.deepEqual(await app.read('log'), ['undo']);
  });

  it('says of a terminal that is drawn on a canvas that its text cannot be read', async () => {
    const terminal = (screen) => `<div style="position:relative">${screen}
      <textarea aria-label="Terminal" style="position:absolute;opacity:0"></textarea></div>`;
    const { lines } = await linesOf(terminal('<canvas></canvas>') + terminal('<div>$ ls</div>'));
    assert.deepEqual(lines, [
      'textbox Terminal (terminal, drawn on a canvas: screenshot shows it)',
      'textbox Terminal (terminal)',
      '  $ ls',
    ]);
  });

  it('takes a repeated block for a row, whatever its controls are made of', async () => {
    const part = (name, verb) => `<div><b>${name}</b> <span id="${name}" class="act">${verb}</span></div>`;
    const price = (name, amount) => `<p class="price">${name} <em>${amount}</em></p>`;
    await linesOf(`<article>${part('Bolts', 'Add')}${part('Nuts', 'Add')}${part('Pins', 'Remove')}</article>
      ${price('Tea', 'free')}${price('Cake', '4')}<h2>Alone</h2>`);
    await app.ok('click', { selector: 'row=Nuts >> text=Add' });
    await app.ok('click', { selector: 'row=Pins >> .act' });
    assert.deepEqual(await app.read('log'), ['Nuts', 'Pins']);
    lineWith((await app.ok('get_page_content', { selector: 'row=Cake >> em' })).text, '4');
    await app.fails('no_match', 'get_page_content', { selector: 'row=Alone' });
  });
});
