import { createRequire } from 'node:module';
import type { JsonSchemaType, jsonSchemaValidator } from '@modelcontextprotocol/sdk/validation';

/** Takes the place of the SDK's validator in dist, and loads it when a person's answer first needs checking. */
export class AjvJsonSchemaValidator implements jsonSchemaValidator {
  #validator?: jsonSchemaValidator;

  getValidator<Value>(schema: JsonSchemaType) {
    const sdk = createRequire(import.meta.url)('@modelcontextprotocol/sdk/validation/ajv');
    this.#validator ??= new sdk.AjvJsonSchemaValidator() as jsonSchemaValidator;
    return this.#validator.getValidator<Value>(schema);
  }
}
