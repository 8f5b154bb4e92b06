import { writeFile } from 'node:fs/promises';
import { GENERATED_PAGES } from './docs/pages.ts';

for (const [path, render] of Object.entries(GENERATED_PAGES)) await writeFile(path, render());
