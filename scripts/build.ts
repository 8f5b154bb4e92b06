import { createHash } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';

/** Code that runs outside Node. Each becomes a string that, once run, leaves its exports in `bundle`. */
const EMBEDDED = [
  { name: 'page-library', entry: 'src/page/main.ts', target: 'chrome120' },
  { name: 'page-renderer', entry: 'src/page/bundles/renderer.ts', target: 'chrome120' },
  { name: 'page-recorder', entry: 'src/page/bundles/recorder.ts', target: 'chrome120' },
  { name: 'page-script-runner', entry: 'src/page/bundles/script-runner.ts', target: 'chrome120' },
  { name: 'jxa-worker', entry: 'src/browser/arc/jxa/main.ts', target: 'es2019' },
];

async function embed({ name, entry, target }: (typeof EMBEDDED)[number]): Promise<void> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: 'iife',
    globalName: 'bundle',
    target,
    write: false,
  });
  const source = outputFiles.map((file) => file.text).join('');
  const hash = createHash('sha256').update(source).digest('hex').slice(0, 12);
  const module = `export const source: string = ${JSON.stringify(source)};\nexport const hash = '${hash}';\n`;
  await writeFile(`src/generated/${name}.ts`, module);
}

await mkdir('src/generated', { recursive: true });
await Promise.all(EMBEDDED.map(embed));

await rm('dist', { recursive: true, force: true });
await build({
  entryPoints: ['src/main.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
});
