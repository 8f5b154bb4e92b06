import assert from 'node:assert/strict';
import { join } from 'node:path';
import { it } from 'node:test';
import { onBothDrivers } from '../support/drivers.ts';
import { refOf } from '../support/outline.ts';
import { tempFolder } from '../support/server.ts';
import { widgetPage } from '../support/widgets/index.ts';

const env = { ARC_MCP_TOOLSETS: 'browser,testing' };

onBothDrivers(
  'a broken app built from widget libraries',
  (app) => {
    const answerBookings = (status, body) =>
      app.site.file(JSON.stringify(body), 'application/json', { path: '/api/bookings', status });
    const click = (outline, label) => app.ok('click', { selector: refOf(outline, label) });

    it('is diagnosed, handed over as a bug file and kept as a flow', async () => {
      answerBookings(500, { error: 'No seats table' });
      const url = app.site.page(await widgetPage(app.site, 'booking'));
      const { snapshot } = await app.ok('open_url', { url, snapshot: true });
      await app.ok('select_option', { selector: refOf(snapshot, 'combobox City'), option: 'Oslo' });
      const fields = [
        { selector: refOf(snapshot, 'combobox Cabin'), value: 'Business' },
        { selector: refOf(snapshot, 'textbox Date'), value: '05/14/2030' },
      ];
      await app.ok('fill_form', { fields });
      // The press closes the calendar, which moves the button.
      const next = await click(snapshot, 'button Next');
      const review = await click(next.changes.added, 'button Review');
      await click(review.changes.added, 'button Book');
      await app.fails('expectation_failed', 'expect', { text: 'Booked', timeout_ms: 1_000 });
      const { city, cabin } = JSON.parse(app.site.requestsTo('/api/bookings')[0].body);
      assert.deepEqual([city, cabin], ['Oslo', 'Business']);

      const { failedRequests, errors, coverage } = await app.ok('diagnose_page');
      assert.equal(failedRequests[0].status, 500);
      if (app.devtools) assert.match(JSON.stringify(errors), /TypeError.*seat/);
      else assert.match(coverage.missing.join(), /rejections from before the recorder started/);

      const path = join(tempFolder(), 'booking.bug');
      await app.ok('bug', { action: 'capture', path });
      const inspected = await app.ok('bug', { action: 'inspect', path });
      assert.equal(inspected.failedRequests[0].method, app.devtools ? 'POST' : '');
      assert.equal((await app.ok('bug', { action: 'replay', path, live: !app.devtools })).verdict, 'reproduced');

      await app.ok('flow', { action: 'save', name: 'book' });
      answerBookings(200, { ticket: { seat: '4A' } });
      assert.equal((await app.ok('bug', { action: 'replay', path, live: true })).verdict, 'passed');
      const bookingsBefore = app.site.requestsTo('/api/bookings').length;
      assert.equal((await app.ok('run_flows', { names: ['book'] })).status, 'passed');
      assert.equal(app.site.requestsTo('/api/bookings').length, bookingsBefore + 1);
    });

    if (app.devtools) {
      it('is reproduced although the session left the page before it captured', async () => {
        await app.ok('open_url', {
          url: app.site.page(`<a href="${app.site.page('Help', { path: '/help' })}">Go</a>`),
        });
        await app.fails('expectation_failed', 'expect', { text: 'Booked', timeout_ms: 0 });
        await app.ok('click', { selector: 'a' });
        const path = join(tempFolder(), 'left.bug');
        await app.ok('bug', { action: 'capture', path });
        assert.equal((await app.ok('bug', { action: 'replay', path })).verdict, 'reproduced');
      });
    }
  },
  { env },
);
