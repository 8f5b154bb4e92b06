import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { stringify } from 'yaml';
import { compareSpecifications } from '../../../src/flows/openapi/changes.ts';
import { Specification } from '../../../src/flows/openapi/specification.ts';
import { compileSchema } from '../../../src/tools/testing/http/schema.ts';
import { json, petShop, ref } from '../../flows/pet-shop.ts';
import { startServer, tempFolder } from '../../support/server.ts';
import { startSite } from '../../support/site.ts';

const root = tempFolder();
const flows = join(root, 'flows');
let files = 0;

function save(content, name = `api-${++files}.json`) {
  const path = join(root, name);
  writeFileSync(
    path,
    typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
  );
  return path;
}

function changed(change) {
  const specification = petShop('https://pets.example');
  change(specification, specification.components.schemas);
  return specification;
}

const argsOf = (name: string) => JSON.parse(readFileSync(join(flows, `${name}.flow.json`), 'utf8')).steps[0].args;
const fits = (schema, body) => compileSchema(schema)(body).length === 0;
const plain = petShop('https://pets.example');

describe('importing an OpenAPI file', () => {
  let server;
  const load = (content, args = {}) =>
    server.call('flow', { action: 'import', path: save(content), confirm: true, ...args });
  before(async () => {
    server = await startServer({
      ARC_MCP_TOOLSETS: 'browser,testing',
      ARC_MCP_FLOWS_DIR: flows,
      ARC_MCP_FILE_ROOTS: root,
    });
  });
  after(() => server.stop());

  it('previews by tag and writes nothing, and leaves out writes unless asked', async () => {
    const { tags, leftOut } = await load(plain, { preview: true });
    assert.deepEqual(tags, [
      { tag: 'pets', operations: ['GET /pets (listPets)', 'GET /pets/{id} (getPet)'] },
      { tag: 'untagged', operations: ['GET /pets/count (get-pets-count)'] },
    ]);
    assert.deepEqual(leftOut, ['POST /pets (addPet): it changes data.']);
    assert.equal(existsSync(flows), false);
    assert.deepEqual((await load(plain, { include_writes: true, tags: ['pets'] })).flows, [
      'listPets',
      'addPet',
      'getPet',
    ]);
    assert.deepEqual(argsOf('addPet').body, { name: 'Rex' });
    assert.equal(argsOf('listPets').url, 'https://pets.example/v1/pets?kind=cat&kind=a%26b');
  });

  it('checks circular and nullable schemas', async () => {
    await load(plain);
    const { schema, status, url } = argsOf('getPet');
    assert.deepEqual([status, url], [200, 'https://pets.example/v1/pets/7']);
    assert.ok(fits(schema, { id: 1, name: 'a', colour: null, parent: { id: 2, name: 'b', parent: null } }));
    assert.ok(!fits(schema, { id: 1, name: 'a', parent: { id: 0, name: 'b' } }));
    assert.ok(!fits(schema, { id: 1, name: null }));
  });

  it('asks once before it overwrites, and changes nothing if refused', async () => {
    await load(plain);
    const { code, error } = await load(petShop('https://other.example'), { confirm: false });
    assert.equal(code, 'confirmation_required');
    assert.match(error, /Overwrite 3 flows \(listPets, getPet, get-pets-count\)/);
    assert.equal((await load(plain, { confirm: false })).ok, true);
  });

  it('reads JSON and YAML as people save them', async () => {
    await load(plain);
    const yaml = `# Pets\n---\n${stringify(plain)}`.replaceAll('"200"', '200').replaceAll('\n', '\r\n');
    const utf16 = Buffer.from(`\ufeff${JSON.stringify(plain)}`, 'utf16le');
    for (const path of [save(`\ufeff${yaml}`, 'a.YML'), save(yaml, 'api-docs'), save(utf16)]) {
      assert.equal((await server.ok('flow', { action: 'import', path })).total, 3);
    }
  });

  it('names the file and the place of a mistake', async () => {
    const start = 'openapi: 3.0.0\npaths:\n  /a:\n    get:\n';
    const mistakes = [
      [`${start}\tsummary: a\n`, /not valid YAML at line 5/],
      ['{"openapi": "3.0.0",\n"paths": {},}', /not valid JSON at line 2/],
      [
        `${start}      responses:\n        200:\n          $ref: '#/gone'\n`,
        /line 7, paths.\/a.get.responses.200.\$ref: #\/gone points at nothing/,
      ],
      [`${start}      parameters: 3\n`, /line 5.*must be a list/],
      [`${start}      $ref: '#/paths/~1a/get'\n`, /only to itself/],
      [`${start}      $ref: gone.yaml\n`, /line 5.*no file at .*gone.yaml/],
      ['openapi: 4.0.0', /version is 4.0.0/],
    ];
    for (const [text, expected] of mistakes) {
      const { code, error } = await load(text);
      assert.match(`${code} ${error}`, /^invalid_file .*api-\d+\.json/);
      assert.match(error, expected);
    }
  });

  it('follows references to files inside the roots, and to nothing else', async (test) => {
    const site = await startSite();
    test.after(site.stop);
    const pointingAt = ($ref) => changed((_, schemas) => Object.assign(schemas, { Pet: { $ref } }));
    mkdirSync(join(root, 'my parts'));
    save('Pet:\n  properties:\n    id: {$ref: "id.json"}\n    parent: {$ref: "#/Pet"}', 'my parts/pet.yaml');
    save({ type: 'integer' }, 'my parts/id.json');
    await load(pointingAt('my%20parts/pet.yaml#/Pet'));
    assert.deepEqual(
      [1, 'a'].map((id) => fits(argsOf('getPet').schema, { parent: { id } })),
      [true, false],
    );

    const outside = join(tempFolder(), 'pet.json');
    writeFileSync(outside, '{}');
    assert.equal((await load(pointingAt(outside))).code, 'blocked');
    const { leftOut, flows: names } = await load(pointingAt(site.file('{}', 'application/json')));
    assert.match(leftOut[0], /GET \/pets .*no remote \$ref is fetched/);
    assert.deepEqual([names, site.requests], [['get-pets-count'], []]);
  });

  it('reads Swagger 2, with its forms and its security schemes as secrets', async () => {
    const { note } = await load(
      {
        swagger: 2,
        host: 'shop.example',
        basePath: '/api/',
        securityDefinitions: { shopKey: { type: 'apiKey', in: 'query', name: 'key' }, login: { type: 'basic' } },
        security: [{ shopKey: [], login: [] }],
        paths: {
          '/{shop}/{id}': {
            parameters: ['shop', 'id'].map((name) => ({ name, in: 'path', type: 'integer' })),
            post: {
              operationId: '../order',
              parameters: [
                { name: 'note', in: 'formData', type: 'string', required: true, default: '{{secret:A}} {{B}}' },
              ],
              responses: {
                201: {
                  schema: {
                    required: ['a'],
                    properties: {
                      a: { type: 'array', items: { type: 'string', 'x-nullable': true } },
                      b: { type: 'string' },
                    },
                  },
                },
              },
            },
          },
        },
      },
      { include_writes: true, values: { shop: '{{SHOP}}' } },
    );
    const { url, headers, body, schema, status } = argsOf('order');
    assert.equal(url, 'https://shop.example/api/{{SHOP}}/1?key={{secret:API_SHOP_KEY}}');
    assert.deepEqual([headers.Authorization, status], ['Basic {{secret:API_LOGIN}}', 201]);
    assert.deepEqual(body, { note: '{ {secret:A}} \\{{B}}' });
    assert.ok(fits(schema, { a: [null], b: null }) && !fits(schema, { a: null }) && !fits(schema, { a: [], b: 1 }));
    assert.match(note, /API_SHOP_KEY, API_LOGIN.*made up: id\./);
  });

  it('keeps what stands beside a reference only in 3.1', async () => {
    for (const [openapi, expected] of [
      ['3.0.3', true],
      ['3.1.0', false],
    ]) {
      const responses = { '2XX': json({ ...ref('Name'), maxLength: 1 }) };
      const components = { schemas: { Name: { type: ['string', 'null'] } } };
      await load({ openapi, components, paths: { '/name': { get: { responses } } } });
      assert.equal(fits(argsOf('get-name').schema, 'long'), expected);
    }
  });
});

describe('comparing two OpenAPI files', () => {
  async function changesAfter(change) {
    const load = (content) => Specification.load(save(content), async (path) => path);
    const { changes } = compareSpecifications(await load(plain), await load(changed(change)));
    return changes.map(({ change, before, after }) => `${change} ${(after ?? before).id}`);
  }

  it('sees a change behind a reference, and in parameters and security', async () => {
    const allWithPets = ['changed listPets', 'changed addPet', 'changed getPet'];
    assert.deepEqual(
      await changesAfter((_, { Pet }) => (Pet.properties.description = { type: 'string' })),
      allWithPets,
    );
    assert.deepEqual(await changesAfter((_, { Pet }) => Pet.required.pop()), allWithPets);
    assert.deepEqual(await changesAfter(({ paths }) => (paths['/pets/{id}'].parameters[0].schema.type = 'string')), [
      'changed getPet',
    ]);
    assert.deepEqual(await changesAfter(({ paths }) => (paths['/pets'].post.security = [{ key: [] }])), [
      'changed addPet',
    ]);
    assert.deepEqual(await changesAfter(({ paths }) => delete paths['/pets'].post), ['removed addPet']);
  });

  it('passes over prose, examples, order, hosts and the names of schemas', async () => {
    const changes = await changesAfter((specification, schemas) => {
      schemas.Pet.required.reverse();
      Object.assign(schemas.Pet.properties.name, { description: 'A name', example: 'Tom' });
      Object.assign(schemas, { Animal: schemas.Pet, Pet: ref('Animal') });
      specification.servers[0].url = 'https://other.example/v1/';
    });
    assert.deepEqual(changes, []);
  });
});
