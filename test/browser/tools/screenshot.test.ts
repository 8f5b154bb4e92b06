import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { deadOrigin } from '../../support/site.ts';

useFullChromium();

onBothDrivers('screenshot', (app) => {
  /** The picture's true size and the colour at its centre, as the browser decodes it. */
  function decode({ images: [image] }) {
    return app.read(`(async () => {
      const bytes = Uint8Array.from(atob('${image.data}'), (character) => character.charCodeAt(0));
      const picture = await createImageBitmap(new Blob([bytes]));
      const { width, height } = picture;
      const context = new OffscreenCanvas(width, height).getContext('2d');
      context.drawImage(picture, 0, 0);
      return { width, height, centre: [...context.getImageData(width >> 1, height >> 1, 1, 1).data] };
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
