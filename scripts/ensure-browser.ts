import { execa } from 'execa';
import { findChromium } from '../src/drivers/chromium/find.ts';

if (!process.env.ARC_MCP_CHROMIUM && !(await findChromium())) {
  console.log('No Chromium was found, so install-browser runs first.');
  await execa(process.execPath, ['dist/main.js', 'install-browser'], { stdio: 'inherit' });
}
