import { deadOrigin, type Site } from './site.ts';

/** Serves a page with one of each fault that a diagnosis must find, and returns its URL. */
export async function faultyPage(site: Site) {
  site.file('{}', 'application/json', { path: '/api/orders', status: 500 });
  const html = `<title>Faulty</title><h1>Orders</h1><a href="/dead-link">Archive</a>
    <img src="/broken.png"><img src="${site.other.origin}/forbidden.png">
    <script>function loadCart() { throw new Error('cart exploded') } loadCart()</script>
    <script>
      Promise.reject(new Error('promise dropped'));
      const requests = Promise.allSettled([fetch('/api/orders'), fetch('${await deadOrigin()}/refused')]);
      requests.then(async ([orders]) => {
        await orders.value.text();
        // Chromium is sure to time a task only once it draws the document.
        if (!document.hidden) await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        for (const end = performance.now() + 300; performance.now() < end; );
        window.finished = true;
      });
    </script>`;
  return site.page(html, { headers: { 'content-security-policy': "img-src 'self'" } });
}
