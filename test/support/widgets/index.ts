import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import type { Site } from '../site.ts';

export const WIDGETS = ['react', 'prosemirror', 'lexical', 'codemirror'];

/** HTML that mounts a widget's real npm build as `#editor`, holding "old". `content()` reads the widget's own model. */
export async function widgetPage(site: Site, name: string) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(`${name}.ts`, import.meta.url))],
    bundle: true,
    minify: true,
    write: false,
    conditions: ['production'],
  });
  return `<main></main><script src="${site.file(outputFiles[0].text, 'text/javascript; charset=utf-8')}"></script>`;
}
