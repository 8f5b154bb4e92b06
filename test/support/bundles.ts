import { buildSync } from 'esbuild';

const CART = `function totalOf(cart: { lines?: number[] }) {
  return cart.lines!.length;
}
Object.assign(globalThis, { check: (cart = {}) => totalOf(cart) + totalOf(cart) });
`;

/** A minified script whose `check()` throws at `src/cart.ts:2`, and its map. The script names no map. */
export function cartBundle(sourcefile = 'src/cart.ts') {
  const stdin = { contents: CART, loader: 'ts', sourcefile } as const;
  const options = {
    stdin,
    bundle: true,
    minify: true,
    sourcemap: 'external',
    outfile: 'app.js',
    write: false,
  } as const;
  const [map, script] = buildSync(options).outputFiles.map(({ text }) => text);
  return { script, map };
}
