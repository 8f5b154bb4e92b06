import { hash } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { basename, relative, resolve } from 'node:path';
import { build, type Metafile, type Plugin } from 'esbuild';
import { BUNDLED } from './bundled-packages.ts';
import { DEFINE_REQUIRE } from './define-require.ts';
import { noticesFor } from './notices.ts';

const JXA = 'src/drivers/apple-events/jxa';
/** Each folder there holds the verbs of one dialect, or the questions for macOS itself. */
const dialects = (await readdir(JXA, { withFileTypes: true })).filter((entry) => entry.isDirectory());

const PAGE_BUNDLES = 'src/page/bundles';
const pageBundles = (await readdir(PAGE_BUNDLES))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => basename(file, '.ts'));
const BROWSERS = ['chrome120', 'safari17.4'];

/** Code that runs outside Node. Each becomes a string that, once run, leaves its exports in `bundle`. */
const EMBEDDED = [
  { name: 'page-library', entry: 'src/page/main.ts', target: BROWSERS },
  ...pageBundles.map((name) => ({ name: `page-${name}`, entry: `${PAGE_BUNDLES}/${name}.ts`, target: BROWSERS })),
  ...dialects.map(({ name }) => ({ name: `jxa-${name}`, entry: `${JXA}/${name}/main.ts`, target: 'es2019' })),
];

const bundleStartUp: Plugin = {
  name: 'bundle-start-up',
  setup({ onResolve }) {
    onResolve({ filter: /\/ajv-provider\.js$/ }, () => ({ path: resolve('scripts/lazy-ajv.ts') }));
    onResolve({ filter: /^[^./]/ }, ({ path, importer, kind }) => {
      const isListed = BUNDLED.some((name) => path === name || path.startsWith(`${name}/`));
      const isBundled = kind === 'entry-point' || isListed || relative('.', importer).includes('node_modules');
      return isBundled ? undefined : { external: true };
    });
  },
};

/**
 * esbuild makes a chunk for each set of lazy modules that share some code, which would cut what every session loads into
 * dozens of files. So each lazy module is made to import all of that, and it stays in one.
 */
const keepStartUpWhole: Plugin = {
  name: 'keep-start-up-whole',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\..*\.ts$/ }, ({ path, kind, resolveDir }) =>
      kind === 'dynamic-import' ? { path: relative('.', resolve(resolveDir, path)), namespace: 'lazy' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `import './src/cli/runtime.ts'; export * from ${JSON.stringify(resolve(path))};`,
      resolveDir: '.',
    }));
  },
};

async function embed({ name, entry, target }: (typeof EMBEDDED)[number]): Promise<Metafile> {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: 'iife',
    globalName: 'bundle',
    target,
    write: false,
    metafile: true,
  });
  const source = outputFiles.map((file) => file.text).join('');
  const digest = hash('sha256', source).slice(0, 12);
  const module = `export const source: string = ${JSON.stringify(source)};\nexport const hash = '${digest}';\n`;
  await writeFile(`src/generated/${name}.ts`, module);
  return metafile;
}

await mkdir('src/generated', { recursive: true });
const embedded = await Promise.all(EMBEDDED.map(embed));

await rm('dist', { recursive: true, force: true });
const server = await build({
  entryPoints: ['src/main.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  metafile: true,
  banner: { js: DEFINE_REQUIRE },
  plugins: [bundleStartUp, keepStartUpWhole],
});
// The linter cannot tell a type import from another, so the build checks that only types cross to Node.
const misplaced = Object.keys(server.metafile.inputs).find(
  (path) => path.startsWith('src/page/') || path.startsWith(JXA),
);
if (misplaced) throw new Error(`${misplaced} runs outside Node, so the server may import only types from it.`);
await writeFile('dist/THIRD-PARTY-NOTICES.txt', await noticesFor([...embedded, server.metafile]));
