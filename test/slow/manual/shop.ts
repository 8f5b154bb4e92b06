import { pdfOf } from '../../support/pdf.ts';
import type { Site } from '../../support/site.ts';
import { widgetPage } from '../../support/widgets/index.ts';

const CART = `<title>Cart</title>
  <nav><a href="/orders">Orders</a> <a href="/account">Account</a> <a href="/inbox">Inbox</a></nav>
  <main><h1>Cart</h1><p>Green tea, 2 tins</p>
  <label>Coupon <input></label>
  <button onclick="this.insertAdjacentHTML('afterend', '<p>Coupon applied</p>')">Apply</button>
  <button disabled>Checkout</button></main>
  <script>window.cart = { tins: 2 }</script>`;

export const SIGN_UP = `<title>Sign up</title><main><h1>Sign up</h1>
  <label>Email <input value="ada@example.com" required></label>
  <label>Password <input type="password" value="analytical" required></label>
  <label>Plan <select><option>Free<option>Team</select></label>
  <table><tr><td>Ada<td>Team<td>3 seats</table>
  <div style="cursor: pointer">Show more</div></main>`;

const orderRow = (cells: string) =>
  `<tr><td>${cells.replaceAll(', ', '<td>')}<td><button onclick="this.closest('tr').remove()">Cancel</button>`;

const ORDERS = `<title>Orders</title><nav><a href="/cart">Cart</a></nav>
  <main><h1>Orders</h1><p>Read our <a href="/terms">terms</a>.</p>
  <table><tr><th>Order<th>Item<th>Total<th>Action
  ${['17, Green tea, $12.00', '18, Teapot, $30.00', '1771, Two cups, $9.50'].map(orderRow).join('')}</table></main>`;

const ACCOUNT = `<title>Account</title><style>.tip { display: none } .help:hover .tip { display: block }</style>
  <main><h1>Account</h1>
  <form onsubmit="event.preventDefault(); saved.textContent = 'Your changes are saved.'">
    <label>Name <input></label>
    <label>Phone <input oninput="value = value.replace(/^(\\d{3})(\\d{4})$/, '$1-$2')"></label>
    <label>Budget <input value="20" oninput="value = value.replace(/\\D/g, '')"></label>
    <label>Newsletter <input type="checkbox"></label>
    <label>Delivery days <select multiple><option>Monday<option>Wednesday<option>Friday</select></label>
    <button>Save</button> <button type="button" disabled>Close account</button>
  </form><p id="saved" role="status"></p>
  <div class="help">Delivery help <span class="tip">We deliver before noon.</span></div>
  <ul id="wishes"><li draggable="true">Teapot<li draggable="true">Kettle<li draggable="true">Cups</ul>
  <canvas aria-label="Map" width="400" height="200" onwheel="event.preventDefault()"
    onclick="pin.textContent = 'Pin at ' + event.offsetX + ', ' + event.offsetY"></canvas><p id="pin"></p></main>
  <script>
    let dragged;
    wishes.ondragstart = (event) => { dragged = event.target; };
    wishes.ondragover = (event) => event.preventDefault();
    wishes.ondrop = (event) => event.target.after(dragged);
  </script>`;

const INBOX = `<title>Inbox</title><main><h1>Inbox</h1>
  <p>Draft to the shop <button onclick="if (confirm('Delete this draft?')) parentNode.remove()">Delete</button></p>
  <label>Reply <textarea id="reply"></textarea></label>
  <button onclick="chooser.click()">Attach</button><p id="attached"></p>
  <input id="chooser" type="file" hidden onchange="attached.textContent = 'Attached ' + files[0].name">
  <button onclick="print()">Print</button>
  <button onclick="window.open('/orders')">Show orders</button></main>
  <script>onbeforeunload = (event) => { if (reply.value) event.preventDefault(); };</script>`;

const MENU = `<title>Teas</title><h1>Teas</h1><button id="sort">Sort</button>
  <div id="menu" role="menu" hidden><button role="menuitem">By price</button></div>
  <script src="/menu.js"></script>`;
const OPEN_MENU = 'sort.onclick = () => requestAnimationFrame(() => { menu.hidden = false; });';

/** Serves the site that the manual calls shop.example, and gives the swaps that send an example's calls there. */
export async function serveShop(site: Site) {
  const pages = {
    '/cart': CART,
    '/sign-up': SIGN_UP,
    '/orders': ORDERS,
    '/account': ACCOUNT,
    '/inbox': INBOX,
    '/teas': MENU,
    '/terms': '<title>Terms</title><embed src="/terms.pdf" type="application/pdf">',
    '/editor': await widgetPage(site, 'codemirror', { initial: 'total = 0' }),
  };
  for (const [path, html] of Object.entries(pages)) site.page(html, { path });
  site.page(MENU, { path: '/strict/teas', headers: { 'content-security-policy': "script-src 'self'" } });
  site.file(OPEN_MENU, 'text/javascript', { path: '/menu.js' });
  site.file(await pdfOf(['Returns are free for 30 days.']), 'application/pdf', { path: '/terms.pdf' });
  return { 'https://shop.example': site.origin };
}
