import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { findChromium } from '../../src/drivers/chromium/find.ts';
import { headlessShell } from '../support/headless-shell.ts';
import { tempFolder } from '../support/server.ts';

const MODULES = fileURLToPath(new URL('../../node_modules', import.meta.url));

/** Exports the flows into a Playwright Test project that uses the same Chromium, and gives a function that runs it. */
export async function exportProject(server, names: string[], { config: more = {}, files = {} } = {}) {
  const folder = tempFolder();
  symlinkSync(MODULES, join(folder, 'node_modules'));
  const config = {
    fullyParallel: true,
    reporter: 'json',
    ...more,
    use: { launchOptions: { executablePath: headlessShell() ?? (await findChromium()) } },
  };
  writeFileSync(join(folder, 'playwright.config.js'), `module.exports = ${JSON.stringify(config)};`);
  for (const [name, code] of Object.entries(files)) writeFileSync(join(folder, name), code);
  for (const name of names) {
    const { fileName, code } = await server.ok('flow', { action: 'export', name });
    writeFileSync(join(folder, fileName), code);
  }

  return async ({ workers = 1, env = {} } = {}) => {
    const command = [join(MODULES, '@playwright/test/cli.js'), 'test', `--workers=${workers}`];
    const { exitCode, stdout, durationMs } = await execa(process.execPath, command, {
      cwd: folder,
      env,
      reject: false,
    });
    const report = JSON.parse(stdout);
    const specs = report.suites.flatMap((suite) => suite.specs);
    const results = specs.flatMap(({ tests }) => tests[0].results);
    const outcomes = Object.fromEntries(
      specs.map(({ file, tests }) => [
        file.replace('.spec.js', ''),
        tests[0].results[0].errors[0]?.message ?? 'passed',
      ]),
    );
    const errors = [...report.errors, ...results.flatMap((result) => result.errors)].map(({ message }) => message);
    return { exitCode, durationMs, passed: report.stats.expected, errors, outcomes };
  };
}
