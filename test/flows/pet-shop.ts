export const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
export const json = (schema) => ({ description: 'Fine', content: { 'application/json': { schema } } });

/** An OpenAPI 3.0 description, new each time so that a test may change it. */
export function petShop(origin: string) {
  const kind = { name: 'kind', in: 'query', required: true, schema: { type: 'array' }, example: ['cat', 'a&b'] };
  const id = { name: 'id', in: 'path', schema: { type: 'integer' }, examples: { rex: { value: 7 } } };
  const tags = ['pets'];
  const Pet = {
    type: 'object',
    required: ['id', 'name', 'pin'],
    properties: {
      id: { type: 'integer', minimum: 0, exclusiveMinimum: true, readOnly: true },
      name: { type: 'string', example: 'Rex' },
      pin: { type: 'string', writeOnly: true },
      colour: { type: 'string', enum: ['black'], nullable: true },
      parent: { allOf: [ref('Pet')], nullable: true },
    },
  };
  const requestBody = { content: { 'application/json': { schema: ref('Pet'), example: { name: 'Rex' } } } };
  return {
    openapi: '3.0.3',
    info: { title: 'Pets', version: '1' },
    servers: [{ url: `${origin}/{version}`, variables: { version: { default: 'v1' } } }],
    paths: {
      '/pets': {
        get: { operationId: 'listPets', tags, parameters: [kind], responses: { 200: json({ items: ref('Pet') }) } },
        post: { operationId: 'addPet', tags, requestBody, responses: { 201: json(ref('Pet')) } },
      },
      '/pets/{id}': { parameters: [id], get: { operationId: 'getPet', tags, responses: { 200: json(ref('Pet')) } } },
      '/pets/count': { get: { responses: { 200: json({ type: 'integer' }) } } },
    },
    components: { schemas: { Pet } },
  };
}
