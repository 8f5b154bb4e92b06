import { build } from 'esbuild';

/** Imports point down this list. Type imports are erased before the check, so they are free. */
const LAYERS = [
  'main.ts',
  'cli',
  'mcp',
  'tools',
  'bugs',
  'flows',
  'session',
  'tab',
  'drivers',
  'privacy',
  'page',
  'core',
];
const RUNS_ELSEWHERE = ['src/page/', 'src/drivers/apple-events/jxa/'];

function layerOf(path: string): number {
  return LAYERS.indexOf(path.split('/')[1] ?? '');
}

function objection(from: string, to: string): string | undefined {
  if (to.startsWith('@modelcontextprotocol/') && !from.startsWith('src/mcp/')) return 'the SDK belongs to src/mcp';
  if (!to.startsWith('src/') || to.startsWith('src/generated/')) return undefined;
  if (layerOf(to) < layerOf(from)) return 'imports must point down the layers';
  const crossesOver = RUNS_ELSEWHERE.some((folder) => to.startsWith(folder) && !from.startsWith(folder));
  return crossesOver ? 'only types cross from code that runs outside Node' : undefined;
}

const { metafile } = await build({
  entryPoints: ['src/main.ts', 'src/page/main.ts', 'src/page/bundles/*.ts', 'src/drivers/apple-events/jxa/main.ts'],
  outdir: 'unused',
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
  metafile: true,
  write: false,
});

for (const [from, { imports }] of Object.entries(metafile.inputs)) {
  for (const { path } of imports) {
    const problem = objection(from, path);
    if (!problem) continue;
    console.error(`${from} imports ${path}: ${problem}.`);
    process.exitCode = 1;
  }
}
