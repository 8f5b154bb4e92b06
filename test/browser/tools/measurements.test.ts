import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { eventually } from '../../support/wait.ts';

useFullChromium();

onDrivers(['chromium'], 'paint measurements', (app) => {
  it('gives the largest paint and the layout shift of a background tab', async () => {
    await app.open('<div id="banner"></div><h1 style="height:400px;background:#ccc">Headline</h1>');
    const measured = (key) => eventually(async () => (await app.ok('diagnose_page')).performance[key]);
    assert.ok((await measured('lcpMs')) > 0);
    await app.read('banner.style.height = "300px"');
    assert.ok((await measured('cls')) > 0.05);
  });
});

onDrivers(['arc'], 'the recorder', (app) => {
  it('drops what a page forges in its name, unless it has the right shape and size', async () => {
    await app.open(`<script>
      const dispatch = dispatchEvent.bind(window);
      dispatchEvent = (event) => ((window.channel = event.type), dispatch(event));
    </script>`);
    await app.ok('console_messages');
    const forgeries = [
      '{',
      'null',
      '{"level":"ok","text":"x"}',
      JSON.stringify({ level: 'log', text: 'x'.repeat(50_000) }),
    ];
    forgeries.push(JSON.stringify({ level: 'log', text: 'y'.repeat(5_000), ok: false }));
    await app.read(`console.log('real');
      for (const detail of ${JSON.stringify(forgeries)}) dispatchEvent(new CustomEvent(channel, { detail }))`);
    const { messages, dropped } = await app.ok('console_messages');
    assert.deepEqual(messages, [
      { level: 'log', text: 'real' },
      { level: 'log', text: 'y'.repeat(2_000) },
    ]);
    assert.equal(dropped, 1);
  });
});
