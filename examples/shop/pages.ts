// The pages of the shop that the manual's pages on testing use.
import { transformSync } from 'esbuild';

const page = (title: string, body: string) => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>${title}</title>
<link rel="icon" href="data:,">
<style>body { font: 16px/2 system-ui; margin: 2rem }</style>
<main><h1>${title}</h1>${body}</main>`;

export const LOGIN = page(
  'Sign in',
  `<form method="post" action="/login">
    <label>Password <input name="password" type="password"></label>
    <button>Sign in</button>
  </form>`,
);

export const shopPage = (buttonLabel: string) =>
  page(
    'Shop',
    `<form>
      <label>Item <input name="item"></label>
      <button>${buttonLabel}</button>
    </form>
    <p role="status"></p>
    <a href="/report">Sales report</a>
    <script>
      document.querySelector('form').addEventListener('submit', async (event) => {
        event.preventDefault();
        const body = JSON.stringify(Object.fromEntries(new FormData(event.target)));
        const headers = { 'content-type': 'application/json' };
        const response = await fetch('/api/orders', { method: 'POST', headers, body });
        document.querySelector('p').innerHTML = response.ok
          ? 'Thank you. Your order is number <b id="number">' + (await response.json()).id + '</b>.'
          : 'Something went wrong.';
      });
    </script>`,
  );

/** Faulty on purpose: a request fails, a script throws, an image lacks its text and a link is broken. */
export const REPORT = page(
  'Sales report',
  `<img src="/logo.svg"> <a href="/archive">Archive</a> <a href="/logout">Sign out</a>
  <script src="/report.js"></script>`,
);

export const LOGO =
  '<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><circle cx="8" cy="8" r="8"/></svg>';

const REPORT_SOURCE = `function totalOf(sales) {
  return sales.rows.reduce((sum, row) => sum + row.price, 0);
}

fetch('/api/sales')
  .then((response) => response.json())
  .then((sales) => document.querySelector('main').append(totalOf(sales)))
  .finally(() => document.querySelector('main').append('End of report'));
`;

export const REPORT_SCRIPT = transformSync(REPORT_SOURCE, {
  format: 'iife',
  minifyIdentifiers: true,
  minifyWhitespace: true,
  sourcemap: 'inline',
  sourcefile: 'src/report.js',
}).code;
