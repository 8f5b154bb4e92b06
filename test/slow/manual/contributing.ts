import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { ROOT, read } from '../../support/manual.ts';
import { tempFolder } from '../../support/server.ts';
import { startSite } from '../../support/site.ts';
import { installedCopy } from '../checkout.ts';
import { block, inline, swap } from './examples.ts';
import { openTerminal } from './terminal.ts';

describe('CONTRIBUTING.md', () => {
  const tool = block('CONTRIBUTING.md', 'defineTabTool');
  const toolTest = block('CONTRIBUTING.md', 'onBothDrivers');

  it('adds a tool by one file and its test', async () => {
    const { cwd, run } = openTerminal({ cwd: await installedCopy() });
    const source = inline('CONTRIBUTING.md', 'content.ts');
    const testFile = inline('CONTRIBUTING.md', 'count-links.test.ts');
    const list = 'export const CONTENT_TOOLS = [';
    writeFileSync(join(cwd, source), swap(read(source), list, `${tool}\n\n${list}countLinks, `));
    writeFileSync(join(cwd, testFile), `${toolTest}\n`);

    await run('npm run docs && npm run lint && npm run typecheck');
    const withToolListTests = `${testFile} test/quick/mcp/protocol.test.ts test/surface/names.test.ts`;
    const report = await run(
      swap(inline('CONTRIBUTING.md', '--test'), 'test/browser/tools/click.test.ts', withToolListTests),
    );
    assert.equal(report.match(/(?:ok \d+ -|✔) counts the links that match/g).length, 2);
    const changed = await run('git status --porcelain | cut -c4-');
    assert.deepEqual(changed.split('\n'), ['docs/tools.md', source, testFile]);
  });
});

describe('docs/performance.md', () => {
  const [whole, withPages, oneSection, quick] = block('docs/performance.md', 'npm run bench')
    .split('\n')
    .map((line) => line.replace(/ +#.*/, ''));

  it('has commands that print their tables', async () => {
    const { run } = openTerminal({ cwd: await installedCopy() });
    const pages = tempFolder();
    writeFileSync(join(pages, 'shop.html'), '<!doctype html><h1>Shop</h1><button>Buy</button>');
    const cases = [
      [`${whole} -- --only start-up --no-peers --repeats 1`, /^\| Idle memory, MB \| \d/m],
      [`${swap(withPages, 'DIR', pages)} --only pages --no-peers --repeats 1`, /^\| shop\.html: .* \| \d/m],
      [`${oneSection} --repeats 1`, /^\| Click, ms \| \d/m],
      [`${quick} --only sign-in --no-peers`, /^\| Sign in on an unseen form, calls \| 2 /m],
    ];
    for (const [command, row] of cases) assert.match(await run(command), row);
  });
});

describe('docs/stand-in.md', () => {
  const example = block('docs/stand-in.md', 'startArc');

  it("has an example that reads a tab's title", async (test) => {
    const site = await startSite();
    test.after(() => site.stop());
    const located = swap(example, "'./support/", `'${pathToFileURL(ROOT)}test/support/`);
    const keeping = swap(located, 'await arc.evaluate', 'const title = await arc.evaluate');
    const file = join(tempFolder(), 'example.mts');
    writeFileSync(file, `const url = '${site.page('<title>Shop</title>')}';\n${keeping}\nconsole.log(title);`);
    assert.equal(await openTerminal({ cwd: ROOT }).run(`node --import=tsx '${file}'`), 'Shop');
  });
});
