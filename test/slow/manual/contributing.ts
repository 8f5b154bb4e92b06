import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { before, describe, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { startApp } from '../../support/drivers.ts';
import { ROOT, read } from '../../support/manual.ts';
import { tempFolder } from '../../support/server.ts';
import { startSite } from '../../support/site.ts';
import { installedCopy } from '../checkout.ts';
import { block, inline, swap } from './examples.ts';
import { openTerminal } from './terminal.ts';

describe('CONTRIBUTING.md', () => {
  const tool = block('CONTRIBUTING.md', 'defineTabTool');
  const toolTest = block('CONTRIBUTING.md', 'onBothDrivers');
  const [source, testFile] = ['count-links.ts', 'count-links.test.ts'].map((name) => inline('CONTRIBUTING.md', name));
  const dialectFiles = {
    [inline('CONTRIBUTING.md', 'plain/main.ts')]: block('CONTRIBUTING.md', 'createWorker'),
    [inline('CONTRIBUTING.md', 'dialects/plain.ts')]: block('CONTRIBUTING.md', 'workerSource'),
  };
  const dialectEntry = block('CONTRIBUTING.md', 'plain: async');
  const browserEntry = block('CONTRIBUTING.md', 'plain: { appName');
  const [settingsFile, chooseFile] = ['src/core/settings.ts', 'src/drivers/choose.ts'];
  const browsersFile = 'src/drivers/browsers.ts';
  const hintsTest = inline('CONTRIBUTING.md', 'protocol.test.ts');
  let run;

  // One copy gets both examples, since the checks take most of the time.
  before(async () => {
    const cwd = await installedCopy();
    ({ run } = openTerminal({ cwd }));
    const toolset = join(dirname(source), 'toolset.ts');
    const importing = swap(
      read(toolset),
      'import { crawlSite }',
      "import { countLinks } from './count-links.ts';\nimport { crawlSite }",
    );
    const files = {
      [source]: tool,
      [toolset]: swap(importing, 'crawlSite, ', 'crawlSite, countLinks, '),
      [testFile]: toolTest,
      [hintsTest]: swap(read(hintsTest), '  diagnose_page', '  count_links diagnose_page'),
      ...dialectFiles,
      [settingsFile]: swap(read(settingsFile), "'auto', 'arc', ", "'auto', 'arc', 'plain', "),
      [browsersFile]: swap(read(browsersFile), 'BrowserFacts> = {\n', `BrowserFacts> = {\n  ${browserEntry}\n`),
      [chooseFile]: swap(read(chooseFile), 'LoadDialect> = {\n', `LoadDialect> = {\n  ${dialectEntry}\n`),
    };
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), `${text.trimEnd()}\n`);
    }
    await run('npm run docs && npm run lint && npm run typecheck');
    const changed = await run('git status --porcelain --untracked-files=all | cut -c4-');
    assert.deepEqual(changed.split('\n').sort(), ['docs/results.md', 'docs/tools.md', ...Object.keys(files)].sort());
  });

  it('adds a dialect by its facts and its verbs, which then does the main job', async (test) => {
    const app = await startApp(test, 'arc');
    const url = app.site.page(
      `<form action="/join"><label>Name <input name="who"></label><button>Join</button></form>`,
    );
    const tabsBefore = await app.tabIds();
    const steps = [
      { tool: 'arc_status' },
      { tool: 'open_url', args: { url } },
      { tool: 'fill', args: { selector: 'label=Name', value: 'Ada' } },
      { tool: 'click', args: { selector: 'text=Join' } },
      { tool: 'wait_for_load', args: { url_contains: '/join' } },
      { tool: 'close_tab' },
    ];
    const settings = `ARC_MCP_BROWSER=plain ARC_MCP_OSASCRIPT='${app.browser.env.ARC_MCP_OSASCRIPT}'`;
    const { results } = JSON.parse(
      await run(`echo '${JSON.stringify(steps)}' | ${settings} node dist/main.js batch -`),
    );
    assert.equal(results[0].result.browser, 'plain');
    assert.equal(app.site.requestsTo('/join')[0].url, '/join?who=Ada');
    assert.deepEqual(await app.tabIds(), tabsBefore);
  });

  it('adds a tool by one file and its test', async () => {
    const withToolListTests = `${testFile} ${hintsTest} test/surface/names.test.ts`;
    const report = await run(
      swap(inline('CONTRIBUTING.md', '--test'), 'test/browser/tools/click.test.ts', withToolListTests),
    );
    assert.equal(report.match(/(?:ok \d+ -|✔) counts the links that match/g).length, 2);
  });
});

describe('docs/internals/benchmark.md', () => {
  const [whole, withPages, oneSection, quick] = block('docs/internals/benchmark.md', 'npm run bench')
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

describe('docs/internals/stand-ins.md', () => {
  const example = block('docs/internals/stand-ins.md', 'startArc');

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
