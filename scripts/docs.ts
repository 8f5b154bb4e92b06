import { writeFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { GENERATED_PAGES } from './docs/pages.ts';
import { examplesOnPage, RESULTS_PAGE, refreshed } from './docs/results/examples.ts';
import { readResultKeys } from './docs/results/handlers.ts';
import { renderResults } from './docs/results/page.ts';

const { values } = parseArgs({ options: { examples: { type: 'boolean' } } });

for (const [path, render] of Object.entries(GENERATED_PAGES)) await writeFile(path, render());

// The examples need a browser, so the page keeps those that it has unless they are asked for.
const kept = examplesOnPage();
const examples = values.examples ? refreshed(kept, await (await import('./docs/results/run.ts')).runCalls()) : kept;
await writeFile(RESULTS_PAGE, renderResults(readResultKeys(), examples));
