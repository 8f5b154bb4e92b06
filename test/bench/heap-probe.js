import { writeFileSync } from 'node:fs';

// Loaded into the server before its own code.

const SAMPLE_MS = 50;

// Resident memory rises and falls with each round of garbage collection, so only its peaks can be compared.
let peakRss = 0;
const sample = () => {
  peakRss = Math.max(peakRss, process.memoryUsage.rss());
};
setInterval(sample, SAMPLE_MS).unref();

process.on('SIGUSR2', () => {
  sample();
  // The heap's size means little until garbage has been collected.
  globalThis.gc();
  writeFileSync(process.env.MEMORY_FILE, JSON.stringify({ ...process.memoryUsage(), peakRss }));
  peakRss = 0;
});
