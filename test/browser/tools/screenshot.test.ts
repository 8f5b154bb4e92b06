import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { tempFolder } from '../../support/server.ts';
import { deadOrigin } from '../../support/site.ts';

useFullChromium();

onBothDrivers('screenshot', (app) => {
  /** The picture's true size and the colour at its centre or another point, as the browser decodes it. */
  function decode({ images: [image] }, [across, down] = [0.5, 0.5]) {
    return app.read(`(async () => {
      const bytes = Uint8Array.from(atob('${image.data}'), (character) => character.charCodeAt(0));
      const picture = await createImageBitmap(new Blob([bytes]));
      const { width, height } = picture;
      const context = new OffscreenCanvas(width, height).getContext('2d');
      context.drawImage(picture, 0, 0);
      return { width, height, centre: [...context.getImageData(width * ${across}, height * ${down}, 1, 1).data] };
    })()`);
  }

  it('shows a background tab without selecting it', async () => {
    await app.open('<body style="margin:0"><div style="height:100vh;background:#f00"></div>');
    const theirs = await app.personOpens('<body style="background:#00f">');
    const shot = await app.ok('screenshot');
    assert.deepEqual([shot.method, shot.images[0].mimeType], [app.devtools ? 'devtools' : 'rendered', 'image/png']);
    assert.deepEqual(await decode(shot), { width: shot.width, height: shot.height, centre: [255, 0, 0, 255] });
    assert.equal(await app.read('document.visibilityState', theirs), 'visible');
  });

  it("shows the browser's error page or says that it cannot, and leaves the tab answering", async () => {
    await app.fails('navigation_failed', 'open_url', { url: await deadOrigin() });
    if (app.devtools) assert.equal((await app.ok('screenshot')).images.length, 1);
    else assert.match((await app.fails('unsupported', 'screenshot')).error, /error page/);
    assert.match((await app.ok('snapshot')).snapshot, /ERR_CONNECTION_REFUSED/);
  });

  it('shows one element, far down the page', async () => {
    await app.open('<div id="box" style="margin-top:3000px;width:120px;height:80px;background:#0f0"></div>');
    const shot = await app.ok('screenshot', { selector: '#box' });
    assert.deepEqual(await decode(shot), { width: 120, height: 80, centre: [0, 255, 0, 255] });
    assert.equal((await app.ok('screenshot', { format: 'jpeg' })).images[0].mimeType, 'image/jpeg');
    await app.fails('invalid_arguments', 'screenshot', { selector: '#box', full_page: true });
  });

  const BLUE = [0, 0, 255, 255];
  const colourOf = async (shot, point?) => (await decode(shot, point)).centre;

  it('draws an image that is scaled down, in a tab that was never shown', async () => {
    await app.open('');
    const url = app.site.page(`<img id="photo" width="40" height="40"><script>
      const canvas = Object.assign(document.createElement('canvas'), { width: 600, height: 600 });
      Object.assign(canvas.getContext('2d'), { fillStyle: '#00f' }).fillRect(0, 0, 600, 600);
      photo.src = canvas.toDataURL()</script>`);
    await app.ok('open_url', { url, new_tab: false, tab_id: app.tabId });
    assert.deepEqual(await colourOf(await app.ok('screenshot', { selector: 'img' })), BLUE);
  });

  it('finds its place on a right-to-left page that overflows', async () => {
    await app.open(`<html dir="rtl"><body style="margin:0"><div style="display:flex;width:3000px;height:100vh">
      <div id="start" style="width:100px;background:#0f0"></div><div style="flex:1"></div>
      <div id="end" style="width:100px;background:#00f"></div></div>`);
    assert.deepEqual(await colourOf(await app.ok('screenshot', { selector: '#end' })), BLUE);
    assert.deepEqual(await colourOf(await app.ok('screenshot'), [0.97, 0.5]), [0, 255, 0, 255]);
    const whole = await app.ok('screenshot', { full_page: true });
    assert.deepEqual(
      [await colourOf(whole, [0.01, 0.5]), await colourOf(whole, [0.98, 0.5])],
      [BLUE, [0, 255, 0, 255]],
    );
    await app.read('scrollTo(-3000, 0)');
    assert.deepEqual(await colourOf(await app.ok('screenshot'), [0.03, 0.5]), BLUE);
  });

  it('reaches into a pane, leaves it as it was, and says when it cuts the picture', async () => {
    await app.open(`<body style="margin:0;height:100vh;overflow:hidden"><main id="pane" style="height:100%;overflow:auto">
      <section><div style="height:2000px"></div><div id="last" style="height:1200px;background:#00f">
      <div id="small" style="height:50px;width:90px;background:#0f0"></div></div></section></main>`);
    const small = await app.ok('screenshot', { selector: '#small' });
    assert.deepEqual(await decode(small), { width: 90, height: 50, centre: [0, 255, 0, 255] });
    assert.deepEqual([small.truncated, await app.read('pane.scrollTop')], [false, 0]);
    const tall = await app.ok('screenshot', { selector: '#last' });
    assert.deepEqual([await colourOf(tall, [0.5, 0.98]), tall.truncated], [BLUE, tall.height < 1200]);
    for (const args of [{ full_page: true }, { selector: '#pane' }]) {
      const { truncated, note } = await app.ok('screenshot', args);
      assert.deepEqual([truncated, /pane/.test(note)], [true, true]);
    }
    await app.read('pane.scrollTop = 2100');
    const view = await app.ok('screenshot');
    assert.deepEqual([await colourOf(view), view.truncated], [BLUE, false]);
  });

  if (app.devtools) {
    it("follows the browser's zoom", async () => {
      const profile = tempFolder();
      const preferences = { partition: { default_zoom_level: { x: Math.log(1.5) / Math.log(1.2) } } };
      mkdirSync(join(profile, 'Default'));
      writeFileSync(join(profile, 'Default', 'Preferences'), JSON.stringify(preferences));
      const zoomed = await app.startServer({ ARC_MCP_CDP_URL: '', ARC_MCP_PROFILE: profile });
      const url =
        app.site.page(`<div style="position:fixed;right:0;bottom:0;width:60px;height:60px;background:#0f0"></div>
        <p style="margin:1500px 300px;width:120px;height:80px;background:#00f"></p><script>document.title = devicePixelRatio</script>`);
      assert.equal((await zoomed.ok('open_url', { url })).tab.title, '1.5');
      await app.open('');
      const box = await zoomed.ok('screenshot', { selector: 'p' });
      assert.deepEqual(await decode(box, [0.98, 0.98]), { width: 120, height: 80, centre: BLUE });
      assert.deepEqual(await colourOf(await zoomed.ok('screenshot'), [0.96, 0.96]), [0, 255, 0, 255]);
    });
  }

  it('keeps a tall, noisy page within the limits, and says so', async () => {
    await app.open(`<canvas id="noise" width="900" height="2600"></canvas><script>
      const picture = new ImageData(900, 2600);
      new Uint32Array(picture.data.buffer).forEach((_, index, pixels) => {
        pixels[index] = 0xff000000 | (Math.random() * 0xffffff);
      });
      noise.getContext('2d').putImageData(picture, 0, 0);
    </script>`);
    const shot = await app.ok('screenshot', { full_page: true, timeout_ms: 30_000 });
    const { width, height } = await decode(shot);
    assert.ok(Math.max(width, height) <= 2000, `${width} by ${height}`);
    assert.ok(Buffer.byteLength(shot.images[0].data, 'base64') < 1024 * 1024);
    assert.deepEqual([shot.scaled, shot.truncated], [true, false]);
  });
});
