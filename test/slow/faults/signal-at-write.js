// Preloaded into a server, which then signals itself at the worst moment: with the lock held and its new state
// written, but not yet put in place. SIGNAL_AT_WRITE is the signal and the number of the write, as in "SIGSTOP 2".
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const [signal, signalledWrite] = process.env.SIGNAL_AT_WRITE.split(' ');
let writes = 0;

for (const api of [fs, fs.promises]) {
  const { rename } = api;
  api.rename = (from, to, ...rest) => {
    if (to.endsWith('.tabs.json') && ++writes === Number(signalledWrite)) process.kill(process.pid, signal);
    return rename(from, to, ...rest);
  };
}
syncBuiltinESMExports();
