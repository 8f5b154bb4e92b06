import { startStandIn } from '../stand-in/index.ts';
import { WindowedPerson } from '../stand-in/person.ts';
import { startWebKitEngine } from '../stand-in/webkit/engine.ts';
import { Safari } from './app.ts';
import { TabNames } from './tab-names.ts';

/** Starts the Safari stand-in, on WebKitGTK, with one visible window and no tabs. See docs/internals/stand-ins.md. */
export async function startSafari() {
  let safari: Safari;
  const standIn = await startStandIn({
    env: { ARC_MCP_BROWSER: 'safari' },
    startEngine: startWebKitEngine,
    createApp(engine) {
      safari = new Safari(engine);
      return safari;
    },
    createPerson: (app) => new WindowedPerson(app),
  });
  return { ...standIn, translateIds: (client) => new TabNames(safari).translateFor(client) };
}
