import { fileURLToPath } from 'node:url';
import { build, type OutputFile } from 'esbuild';
import type { Site } from '../site.ts';

export const WIDGETS = ['react', 'prosemirror', 'lexical', 'codemirror'];

export const STRICT_CSP = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; require-trusted-types-for 'script'",
};

const bundles = new Map<string, OutputFile[]>();

async function bundleOf(name: string) {
  if (bundles.has(name)) return bundles.get(name);
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(name, import.meta.url))],
    bundle: true,
    minify: true,
    write: false,
    outdir: 'unused',
    jsx: 'automatic',
    conditions: ['production'],
    loader: { '.ttf': 'empty' },
  });
  bundles.set(name, outputFiles);
  return outputFiles;
}

/**
 * HTML that mounts an app built from real npm packages. An editor is `#editor`, and `content()` reads its model. A code
 * editor starts with the global `initial`, and has `selection()` and `select(anchor, head)`.
 */
export async function widgetPage(site: Site, name: string, globals = {}) {
  const [code, css] = await bundleOf(name);
  const source = `Object.assign(window, ${JSON.stringify(globals)});${code.text}`;
  const style = css ? `<style>${css.text}</style>` : '';
  return `${style}<main></main><script src="${site.file(source, 'text/javascript; charset=utf-8')}"></script>`;
}
