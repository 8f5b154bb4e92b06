// Preloaded into a server. While the file named by DISK_FAULT exists, it holds an error code, with which the server's
// changes to its state folder fail. File modes could not do this, since they do not bind root and cannot fill a disk.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { DISK_FAULT, ARC_MCP_STATE_DIR } = process.env;
const isInStateFolder = (path) => String(path).startsWith(ARC_MCP_STATE_DIR);
const currentCode = () => (fs.existsSync(DISK_FAULT) ? fs.readFileSync(DISK_FAULT, 'utf8') : undefined);
const faultOf = (code, details) => Object.assign(new Error(`${code}: the disk refuses`), { code, ...details });

/** A full disk still takes a folder or an empty file. */
function refusalToChange(name, path, flags) {
  const code = currentCode();
  if (!code || code === 'ENOSPC' || !isInStateFolder(path)) return undefined;
  const changesNothing = name === 'open' ? !/[wa+]/.test(flags ?? 'r') : name === 'mkdir' && fs.existsSync(path);
  return changesNothing ? undefined : faultOf(code, { syscall: name, path });
}

const filesInStateFolder = new Set();
const refusalToWrite = (fd, data) =>
  currentCode() && filesInStateFolder.has(fd) && data.length > 0 && faultOf(currentCode(), { syscall: 'write' });
const noteOpened = (path, fd) => filesInStateFolder[isInStateFolder(path) ? 'add' : 'delete'](fd);

for (const name of ['mkdir', 'open', 'rename', 'rm', 'rmdir', 'unlink', 'writeFile']) {
  const [withCallback, withPromise] = [fs[name], fs.promises[name]];
  fs[name] = (path, ...rest) => {
    const callback = rest.pop();
    const refusal = refusalToChange(name, path, rest[0]);
    if (refusal) return process.nextTick(callback, refusal);
    withCallback(path, ...rest, (error, result) => {
      if (name === 'open' && !error) noteOpened(path, result);
      callback(error, result);
    });
  };
  fs.promises[name] = async (path, ...rest) => {
    const refusal = refusalToChange(name, path, rest[0]);
    if (refusal) throw refusal;
    const result = await withPromise(path, ...rest);
    if (name !== 'open') return result;
    noteOpened(path, result.fd);
    const writeFile = result.writeFile.bind(result);
    result.writeFile = async (data) => {
      const refused = refusalToWrite(result.fd, data);
      if (refused) throw refused;
      await writeFile(data);
    };
    return result;
  };
}

const { write } = fs;
fs.write = (fd, data, ...rest) => {
  const refusal = refusalToWrite(fd, data);
  return refusal ? process.nextTick(rest.at(-1), refusal) : write(fd, data, ...rest);
};
syncBuiltinESMExports();
