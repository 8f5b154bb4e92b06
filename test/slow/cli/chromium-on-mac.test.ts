import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, it } from 'node:test';
import { findChromium } from '../../../src/drivers/chromium/find.ts';
import { headlessShell } from '../../support/headless-shell.ts';
import { fakePlatform, runCli, tempFolder } from '../../support/server.ts';
import { deadOrigin } from '../../support/site.ts';

const FOR_TESTING =
  'Library/Caches/arc-control-mcp/chrome/mac-156.0.1.2/chrome-mac-x64/' +
  'Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing';

/** A real Chromium at `path`. Gives a function that reads the flags which it was started with. */
async function installAt(path: string) {
  const flags = join(tempFolder(), 'flags');
  mkdirSync(dirname(path), { recursive: true });
  const script = `#!/bin/sh\necho "$@" > '${flags}'\nexec '${headlessShell() ?? (await findChromium())}' "$@"\n`;
  writeFileSync(path, script, { mode: 0o755 });
  return () => readFileSync(flags, 'utf8');
}

/** A Mac on which the person has a Chromium of their own, and from which nothing can be downloaded. */
async function startMac() {
  const [HOME, bin] = [tempFolder(), tempFolder()];
  await installAt(join(bin, 'chromium'));
  const PATH = `${bin}:${process.env.PATH}`;
  return { ...fakePlatform('darwin'), HOME, PATH, ARC_MCP_CHROMIUM: '', https_proxy: await deadOrigin() };
}

describe('the Chromium that the server launches on a Mac', () => {
  it("is the person's own app only with a warning, and install-browser does not settle for it", async () => {
    const env = await startMac();
    assert.match((await runCli(['doctor'], { env })).stdout, /^note +shared app +.*Dock.*install-browser/m);
    const { stdout, stderr } = await runCli(['install-browser'], { env });
    assert.match(stdout, /^Downloading Chrome for Testing/);
    assert.match(stderr, /ECONNREFUSED 127\.0\.0\.1/);
  });

  it('is Chrome for Testing once that is there, and leaves no clone of its bundle', async () => {
    const env = await startMac();
    const flagsOfLaunch = await installAt(join(env.HOME, FOR_TESTING));
    assert.match((await runCli(['install-browser'], { env })).stdout, /^Chromium is at .*for Testing\.$/);
    assert.doesNotMatch((await runCli(['doctor'], { env })).stdout, /shared app/);
    assert.match(flagsOfLaunch(), /--disable-features=\S*\bMacAppCodeSignClone\b/);
  });
});
