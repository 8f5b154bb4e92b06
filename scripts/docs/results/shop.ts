import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Site } from '../../../test/support/site.ts';

/** What is dragged or scrolled has a size in pixels, so that no result depends on the fonts that are installed. */
const SHOP = `<title>Tea shop</title>
<meta name="description" content="Loose tea by post">
<link rel="icon" href="data:,">
<body style="margin: 0; height: 2000px">
<input type="range" aria-label="Strength" value="0" style="display: block; margin: 0; width: 200px; height: 20px">
<h1>Tea shop</h1>
<a href="/help">Help</a> <a href="/offers">Offers</a>
<p id="basket">The basket is empty.</p>
<button onclick="basket.textContent = 'Sencha is in the basket.'">Add Sencha</button>
<button onclick="if (confirm('Empty the basket?')) basket.textContent = 'The basket is empty.'">Start again</button>
<button onmouseenter="tip.hidden = false">Delivery</button> <p id="tip" hidden>It takes two days.</p>
<label>Name <input name="name"></label>
<label>Town <input name="town"></label>
<label>Size <select><option value="s">Small<option value="l">Large</select></label>
<label>Gift note <input type="file"></label>
<script>
  localStorage.currency = 'EUR';
  document.cookie = 'theme=dark';
  fetch('/api/stock').then(async (response) => {
    await response.text();
    console.warn('The stock is not known.');
    document.body.dataset.ready = '';
  });
</script>`;

const HELP = '<title>Help</title><link rel="icon" href="data:,"><h1>Help</h1><p>We send tea on Mondays.</p>';

function specification(origin: string, status: number): string {
  const get = { operationId: 'listTeas', responses: { [status]: { description: 'The teas' } } };
  const info = { title: 'Tea shop', version: '1' };
  return JSON.stringify({ openapi: '3.0.3', info, servers: [{ url: origin }], paths: { '/api/teas': { get } } });
}

/** Serves the site of the examples, and writes the files that they name. */
export function setUpShop(site: Site, folder: string): void {
  site.page(SHOP, { path: '/' });
  site.page(HELP, { path: '/help' });
  site.file('Down', 'text/plain', { path: '/api/stock', status: 500 });
  site.route('/api/teas', (_, response) => {
    response.sendDate = false;
    response.setHeader('content-type', 'application/json').end('[{"name":"Sencha"}]');
  });
  writeFileSync(join(folder, 'note.txt'), 'Happy birthday');
  writeFileSync(join(folder, 'api.json'), specification(site.origin, 200));
  writeFileSync(join(folder, 'api-next.json'), specification(site.origin, 206));
}
