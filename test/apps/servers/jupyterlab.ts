import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { installFromCondaForge } from './install.ts';
import { jsonApi, PASSWORD, prepareHome } from './serve.ts';

export async function startJupyterLab() {
  const { home, origin, port, serve } = await prepareHome(await installFromCondaForge('jupyterlab', '4.6.4'));
  const files = join(home, 'files');
  const settings = {
    ServerApp: { ip: '127.0.0.1', port, port_retries: 0, root_dir: files, allow_root: true },
    IdentityProvider: { token: PASSWORD },
    LabApp: {
      open_browser: false,
      news_url: null,
      check_for_updates_class: 'jupyterlab.NeverCheckForUpdate',
      extension_manager: 'readonly',
    },
  };
  const config = join(home, 'settings.json');
  const notices = join(
    home,
    '.jupyter/lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings',
  );
  for (const folder of [files, dirname(notices)]) await mkdir(folder, { recursive: true });
  await writeFile(notices, JSON.stringify({ fetchNews: 'false', checkForUpdates: false }));
  await writeFile(config, JSON.stringify(settings));
  const stop = await serve('jupyter-lab', ['--config', config]);
  return { origin, files, api: jsonApi(`${origin}/api`, { authorization: `token ${PASSWORD}` }), stop };
}
