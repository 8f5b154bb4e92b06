import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { installFromNpm } from './install.ts';
import { jsonApi, prepareHome } from './serve.ts';

export async function startNodeRed() {
  // Version 5 needs a newer Node than this project does.
  const installation = await installFromNpm('node-red', '4.1.18');
  const { home, origin, port, serve } = await prepareHome(installation);
  const settings = {
    uiHost: '127.0.0.1',
    uiPort: port,
    flowFile: 'flows.json',
    credentialSecret: false,
    telemetry: { enabled: false, updateNotification: false },
    externalModules: { autoInstall: false, palette: { allowInstall: false }, modules: { allowInstall: false } },
    editorTheme: { tours: false, palette: { catalogues: [] } },
  };
  const config = join(home, 'settings.json');
  await writeFile(config, JSON.stringify(settings));
  const program = join(installation, 'node_modules/node-red/red.js');
  const stop = await serve(process.execPath, [program, '--userDir', home, '--settings', config]);
  return { origin, api: jsonApi(origin), stop };
}
