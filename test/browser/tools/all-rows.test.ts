import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { csvOf, virtualList } from '../../support/csv.ts';
import { onBothDrivers } from '../../support/drivers.ts';
import { tempFolder } from '../../support/server.ts';
import { widgetPage } from '../../support/widgets/index.ts';

const times = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));
const gridOf = (rows: number, columns: number) => [
  times(columns, (column) => `c${column}`),
  ...times(rows, (row) => times(columns, (column) => `r${row}c${column}`)),
];

/** A page of 30 posts. After `watch()` it fetches 30 more whenever its end comes into view. */
const feedOf = (url: string, total: number) => `<ul id="feed"></ul><p id="end">·</p><script>
  function add() {
    for (let left = 30; left > 0; left--) feed.insertAdjacentHTML('beforeend', '<li style="height: 50px">Post ' + feed.children.length);
  }
  function watch() {
    new IntersectionObserver(([{ isIntersecting }], observer) => {
      if (!isIntersecting || feed.children.length >= ${total}) return;
      observer.disconnect();
      fetch('${url}').then(add).then(watch);
    }).observe(end);
  }
  add();
</script>`;

onBothDrivers(
  'all_rows',
  (app) => {
    const readAll = (args = {}) => csvOf(app, { all_rows: true, ...args });
    let agGrid: Promise<string>;
    const gridPage = () => (agGrid ??= widgetPage(app.site, 'ag-grid.ts'));

    it('reads AG Grid with more rows and columns than it draws, and scrolls it back', async () => {
      await app.open(await gridPage());
      await app.read(`showGrid({ rows: 100, columns: 16, pinnedBottomRowData: [{ c0: 'Sum' }] })`);
      await app.ok('click', { selector: 'text=r8c1' });
      await app.read(`grid.ensureIndexVisible(80); grid.ensureColumnVisible('c9')`);
      await app.ok('expect', { selector: 'text=r80c9' });
      const position = '[grid.getVerticalPixelRange().top, grid.getHorizontalPixelRange().left].join()';
      const before = await app.read(position);
      assert.match((await csvOf(app)).note, /\d+ of 102 rows and \d+ of 16 columns.*all_rows/);
      const { lines, truncated, note } = await readAll();
      assert.deepEqual(lines, [...gridOf(100, 16), ['Sum', ...Array(15).fill('')]]);
      assert.deepEqual([truncated, note], [false, undefined]);
      await app.ok('expect', { selector: 'text=r80c9' });
      assert.equal(await app.read(position), before);
    });

    it('waits for the rows that AG Grid fetches, and saves them all', async () => {
      await app.open(`${await gridPage()}<script>showGrid({ rows: 130, columns: 3, loads: true })</script>`);
      await app.ok('expect', { selector: 'text=r0c1' });
      const { path, rows } = await app.ok('save_page', { path: join(tempFolder(), 'grid.csv'), all_rows: true });
      assert.equal(readFileSync(path, 'utf8'), `\ufeff${gridOf(130, 3).join('\r\n')}\r\n`);
      assert.equal(rows, 131);
    });

    it('says that a grid has more rows on other pages', async () => {
      await app.open('<table aria-rowcount="50"><tr><td>Ada<tr><td>Bob</table>');
      const { truncated, note } = await readAll();
      assert.equal(truncated, true);
      assert.match(note, /2 of 50 rows.*other pages/);
    });

    it('reads TanStack Virtual, and gives later parts without scrolling again', async () => {
      await app.open(`<script>var peopleCount = 600</script>${await widgetPage(app.site, 'people.tsx')}`);
      await app.ok('expect', { selector: 'text=Person 0001' });
      assert.match((await csvOf(app)).note, /only some of its rows.*all_rows/);
      const first = await readAll({ max_chars: 6_000 });
      await app.read(
        `addEventListener('scroll', (event) => event.target.scrollTop && (window.hasScrolled = true), true)`,
      );
      const rest = await readAll({ offset: first.nextOffset });
      const names = [...first.lines.slice(1), ...rest.lines].map(([name]) => name);
      assert.deepEqual(names, await app.read('names'));
      assert.deepEqual([rest.truncated, await app.read('window.hasScrolled ?? false')], [false, false]);
    });

    it('keeps equal rows of a list that reuses its elements and numbers nothing', async () => {
      const texts = times(150, (row) => (row % 50 < 40 ? 'Coffee' : `Tea ${row}`));
      await app.open(`${virtualList(texts)}<script>pane.scrollTop = 777</script>`);
      assert.deepEqual((await readAll()).lines.slice(1).flat(), texts);
      assert.equal(await app.read('pane.scrollTop'), 777);
    });

    it('follows a list that loads as it scrolls, to its end or until the time is up', async () => {
      const url = app.site.file('', 'text/plain');
      await app.open(feedOf(url, 120));
      await app.read('watch()');
      const whole = await readAll();
      assert.deepEqual([whole.lines.slice(1).flat(), whole.truncated], [times(120, (post) => `Post ${post}`), false]);

      await app.open(feedOf(url, Number.POSITIVE_INFINITY));
      await app.read('watch()');
      const { lines, truncated, note } = await readAll({ timeout_ms: 300 });
      assert.deepEqual([lines.slice(1).flat(), truncated], [times(lines.length - 1, (post) => `Post ${post}`), true]);
      assert.match(note, /stopped early, because timeout_ms ran out/);
      assert.equal(await app.read('scrollY'), 0);
    });

    if (app.devtools) {
      it('keeps its place in a list that drops its first rows as it adds others', async () => {
        await app.open(`<div id="pane" style="height: 200px; overflow: auto"></div><script>
          let next = 0;
          function add() {
            for (let left = 20; left > 0; left--) pane.insertAdjacentHTML('beforeend', '<p aria-setsize="100">Line ' + next++);
            while (pane.children.length > 35) pane.firstChild.remove();
          }
          pane.onscroll = () => next < 100 && pane.scrollTop > pane.scrollHeight - 260 && add();
          add();
        </script>`);
        assert.deepEqual(
          (await readAll()).lines.slice(1).flat(),
          times(100, (line) => `Line ${line}`),
        );
      });

      it('puts the list back when the call is cancelled', async () => {
        await app.open(feedOf(app.site.hanging(), 60));
        await app.read('watch()');
        const stop = new AbortController();
        const request = { name: 'get_page_content', arguments: { format: 'csv', all_rows: true } };
        const reading = app.server.client.callTool(request, undefined, { signal: stop.signal });
        await app.until('scrollY > 0');
        stop.abort();
        await assert.rejects(reading);
        await app.until('scrollY === 0');
      });
    } else {
      it('warns that a hidden page, which began to watch as it loaded, may have missed the scrolling', async () => {
        await app.open(`${feedOf(app.site.file('', 'text/plain'), 60)}<script>watch()</script>`);
        assert.match((await readAll()).note, /hidden.*switch_to_tab/);
      });
    }

    it("scrolls a tab of the person's only if it is named, and says when a list draws no more", async () => {
      const server = await app.startServer();
      const tab_id = await app.personOpens(`${virtualList(times(99, String))}<script>pane.onscroll = null</script>`);
      await server.fails('no_target_tab', 'get_page_content', { format: 'csv', all_rows: true });
      const { truncated, note } = await csvOf(server, { all_rows: true, tab_id });
      assert.equal(truncated, true);
      assert.match(note, /stopped early, because .* did not draw them/);
    });
  },
  { reusesTab: true },
);
