import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import type { Site } from '../site.ts';

export const WIDGETS = ['react', 'prosemirror', 'lexical', 'codemirror'];

/** HTML that mounts an app built from real npm packages. An editor is `#editor`, and `content()` reads its model. */
export async function widgetPage(site: Site, name: string) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(name, import.meta.url))],
    bundle: true,
    minify: true,
    write: false,
    outdir: 'unused',
    jsx: 'automatic',
    conditions: ['production'],
  });
  const style = outputFiles[1] ? `<style>${outputFiles[1].text}</style>` : '';
  return `${style}<main></main><script src="${site.file(outputFiles[0].text, 'text/javascript; charset=utf-8')}"></script>`;
}
