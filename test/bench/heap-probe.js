import { writeFileSync } from 'node:fs';

// Loaded into the server before its own code. The heap's size means little until garbage has been collected.
process.on('SIGUSR2', () => {
  globalThis.gc();
  writeFileSync(process.env.MEMORY_FILE, JSON.stringify(process.memoryUsage()));
});
