import type { FrameLink } from '../drivers/driver.ts';

async function readLibrary() {
  const { source, hash } = await import('../generated/page-library.ts');
  const interceptor = await import('../generated/page-interceptor.ts');
  const name = `globalThis.arcControl_${hash}`;
  const startInterceptor = `channel=>{${interceptor.source};bundle.intercept(channel)}`;
  // The interceptor comes with the library, so that no action has to send it.
  const factory = `()=>{${source};bundle.provideInterceptor(${startInterceptor});return bundle}`;
  return {
    name,
    /** A function that starts the interceptor on a channel. */
    startInterceptor,
    /** An expression that holds the whole library, installs it and gives it. */
    install: `(${name}??=(${factory})())`,
    /** A script that leaves the factory. Its text never varies, so the browser compiles it once for all documents. */
    preload: `${name}_make=${factory}`,
    /** An expression that gives the library if it is installed or was preloaded. */
    find: `(${name}??=${name}_make?.())`,
  };
}

let library: ReturnType<typeof readLibrary> | undefined;

/** The page library, as pieces of script. It is loaded on first use, so that the server starts sooner. */
export function loadLibrary() {
  library ??= readLibrary();
  return library;
}

/** An expression that gives the page's `ShimInstaller`. In the page's own world it needs no script element. */
export async function loadShims({ isInPageWorld }: FrameLink): Promise<string> {
  const { source } = await import('../generated/page-frame-shims.ts');
  return isInPageWorld ? `channel=>{${source};bundle.install(channel)}` : JSON.stringify(source);
}
