import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { it } from 'node:test';
import { execa } from 'execa';
import { ROOT } from '../support/manual.ts';
import { tempFolder } from '../support/server.ts';

/** From the top down. `drivers` itself stands for the interfaces that every driver implements. */
const LAYERS = [
  ...['cli', 'mcp', 'tools', 'bugs', 'flows', 'session', 'tab'],
  ...['drivers/apple-events', 'drivers/chromium', 'drivers/devtools', 'drivers'],
  ...['privacy', 'page', 'core'],
];

/** Lints a project in which each file has one import, and gives the files that the linter refuses. */
async function refusedAmong(imports: { file: string; from: string }[]) {
  const cwd = tempFolder();
  for (const name of ['biome.json', 'biome.layers.jsonc', '.gitignore'])
    copyFileSync(join(ROOT, name), join(cwd, name));
  for (const { file, from } of imports) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), `import type { Inner } from '${from}';\n\nexport type Outer = Inner[];\n`);
  }
  const args = ['lint', '--reporter=github', '--max-diagnostics=none', 'src'];
  const { stdout } = await execa(join(ROOT, 'node_modules/.bin/biome'), args, { cwd, reject: false });
  return [...stdout.matchAll(/noRestrictedImports,file=(?:.*?\/)??(src\/[^,]+)/g)].map(([, file]) => file).sort();
}

it('has the linter refuse every import that points up the layers, and no other', async () => {
  const imports = LAYERS.flatMap((importer, row) =>
    LAYERS.map((imported, column) => ({
      file: `src/${importer}/imports-${column}.ts`,
      from: `./${join(relative(importer, imported), 'inner.ts')}`.replace('./../', '../'),
      pointsUp: column < row,
    })),
  );
  const pointingUp = imports.filter(({ pointsUp }) => pointsUp).map(({ file }) => file);
  assert.deepEqual(await refusedAmong(imports), pointingUp.sort());
});

it('has the linter keep the MCP SDK to mcp/, and puppeteer-core to one file', async () => {
  const sdk = LAYERS.map((layer) => ({ file: `src/${layer}/sdk.ts`, from: '@modelcontextprotocol/sdk/types.js' }));
  const puppeteer = LAYERS.map((layer) => ({
    file: `src/${layer}/puppeteer.ts`,
    from: 'puppeteer-core/internal/a.js',
  }));
  const allowed = ['src/mcp/sdk.ts', 'src/drivers/devtools/puppeteer.ts'];
  const others = [...sdk, ...puppeteer].map(({ file }) => file).filter((file) => !allowed.includes(file));
  assert.deepEqual(await refusedAmong([...sdk, ...puppeteer]), others.sort());
});
