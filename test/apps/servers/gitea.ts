import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { installFromCondaForge } from './install.ts';
import { jsonApi, PASSWORD, prepareHome } from './serve.ts';

export const USER = 'tester';

const settings = (home: string, origin: string, port: number) => `
WORK_PATH = ${home}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${origin}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;

export async function startGitea() {
  const { home, origin, port, run, serve } = await prepareHome(await installFromCondaForge('gitea', '1.25.5'));
  const config = ['--config', join(home, 'app.ini')];
  await writeFile(config[1], settings(home, origin, port));
  await run('gitea', ['migrate', ...config]);
  const account = ['--username', USER, '--password', PASSWORD, '--email', `${USER}@example.com`];
  await run('gitea', ['admin', 'user', 'create', ...config, ...account, '--must-change-password=false']);
  const stop = await serve('gitea', ['web', ...config]);
  const api = jsonApi(`${origin}/api/v1`, { authorization: `Basic ${btoa(`${USER}:${PASSWORD}`)}` });
  return { origin, api, stop };
}
