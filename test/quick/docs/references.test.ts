import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { GENERATED_PAGES } from '../../../scripts/docs/pages.ts';
import { ERROR_CODES } from '../../../src/core/errors.ts';
import { readSettings, SETTINGS } from '../../../src/core/settings.ts';
import { TOOLSETS } from '../../../src/tools/registry.ts';
import { read } from '../../support/manual.ts';
import { startServer } from '../../support/server.ts';

describe('the generated references', () => {
  for (const [path, render] of Object.entries(GENERATED_PAGES)) {
    it(`${path} is up to date`, () => {
      assert.ok(read(path) === render(), `${path} differs from the definitions. Run: npm run docs`);
    });
  }

  it('cover every tool and argument that a client is offered', async (test) => {
    const server = await startServer({ ARC_MCP_TOOLSETS: 'browser,testing,devtools' });
    test.after(() => server.stop());
    const sections = GENERATED_PAGES['docs/tools.md']().split('\n### ').slice(1);
    const documented = sections.map((section) => [
      section.split('\n')[0],
      [...section.matchAll(/^\| `(\w+)` /gm)].map(([, argument]) => argument),
    ]);
    const { tools } = await server.client.listTools();
    const offered = tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties)]);
    assert.deepEqual(Object.fromEntries(documented), Object.fromEntries(offered));
  });
});

describe('server.json', () => {
  const manifest = JSON.parse(read('package.json'));
  const { name, version, description, packages } = JSON.parse(read('server.json'));
  const [npm] = packages;

  it('describes this release of the package', () => {
    assert.deepEqual([name, version], [manifest.mcpName, manifest.version]);
    assert.deepEqual([npm.identifier, npm.version], [manifest.name, manifest.version]);
    assert.ok(description.length <= 100, "The registry's limit is 100 characters.");
  });

  it("has the name that the repository's owner can publish, or a placeholder while there is no repository", () => {
    const [, owner] = /github(?:\.com[/:]|:)([\w-]+)\//.exec(JSON.stringify(manifest.repository ?? '')) ?? [];
    const namespace = owner ? `io.github.${owner}` : 'local';
    assert.equal(name, `${namespace}/${manifest.name}`, 'See "Releasing" in CONTRIBUTING.md.');
  });

  it('offers real settings, with their real defaults', () => {
    for (const { name: variable, default: fallback = 'unset', choices = [] } of npm.environmentVariables) {
      assert.equal(Object.values(SETTINGS).find((setting) => setting.variable === variable)?.fallback, fallback);
      for (const choice of choices) assert.doesNotThrow(() => readSettings({ [variable]: choice }));
    }
  });
});

describe('the agent skill', () => {
  const skill = read('skills/arc-control/SKILL.md');

  it('names only tools, arguments and codes that exist', () => {
    const known = [
      ...ERROR_CODES,
      ...TOOLSETS.flatMap((toolset) => toolset.tools).flatMap(({ name, schema }) => [
        name,
        ...Object.keys(schema.shape),
      ]),
    ];
    const unknown = [...skill.matchAll(/`([a-z]+_[a-z_]+)`/g)].filter(([, name]) => !known.includes(name));
    assert.deepEqual(unknown.flat(), []);
  });
});
