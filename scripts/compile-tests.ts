import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type Plugin } from 'esbuild';
import { DEFINE_REQUIRE } from './define-require.ts';

/** Nearly every test imports these, whose hundreds of files take Node over a second to find and link. */
const BUNDLED = /^(?:@modelcontextprotocol\/sdk|@puppeteer\/browsers|puppeteer-core|execa|which)(?:\/|$)/;

const bundleCommonPackages: Plugin = {
  name: 'bundle-common-packages',
  setup({ onResolve }) {
    onResolve({ filter: /^[^./]/ }, ({ path, importer }) => {
      const isBundled = BUNDLED.test(path) || importer.includes('node_modules');
      return isBundled ? undefined : { external: true };
    });
  },
};

/** Tests find their samples and programs beside their source. */
const keepSourceUrls: Plugin = {
  name: 'keep-source-urls',
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      const url = JSON.stringify(pathToFileURL(path));
      return { contents: source.replaceAll('import.meta.url', () => url), loader: 'ts' };
    });
  },
};

/**
 * Compiles the test files to JavaScript in one go, because tsx would spend seconds on loading each.
 * Node runs test files in the order of their names, so the new names are numbered in the order given.
 */
export async function compileTests(files: string[], folder: string): Promise<string[]> {
  const entryPoints = files.map((file, index) => ({
    in: `./${file}`,
    out: `${String(index).padStart(3, '0')}-${file.replaceAll('/', '-')}`,
  }));
  await build({
    entryPoints,
    outdir: folder,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    sourcemap: true,
    sourcesContent: false,
    banner: { js: DEFINE_REQUIRE },
    plugins: [bundleCommonPackages, keepSourceUrls],
  });
  return entryPoints.map(({ out }) => join(folder, `${out}.mjs`));
}
