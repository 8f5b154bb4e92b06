import { validate } from '../../core/validation.ts';
import { problemsIn } from '../../flows/documents.ts';
import { ENVIRONMENT, ENVIRONMENT_VERSION, type Environment } from '../../flows/environment.ts';
import { environmentStore } from '../../flows/json-store.ts';
import { invalidArguments } from '../arguments.ts';
import { parseAddress } from '../browser/address.ts';
import type { Call } from '../call.ts';
import { confirmationFor } from './confirmation.ts';
import type { EnvironmentArgs } from './definitions.ts';
import { checkEmulation } from './tool-runner.ts';

const storeOf = ({ session }: Call) => environmentStore(session.host.settings.flowsDir);

function environmentFrom({ name, base_url, variables, emulate }: EnvironmentArgs, { session }: Call): Environment {
  const baseUrl = base_url && parseAddress(base_url).replace(/\/$/, '');
  const parsed = validate(ENVIRONMENT, { version: ENVIRONMENT_VERSION, name, baseUrl, variables, emulate });
  if (!parsed.success) throw invalidArguments('environment', problemsIn(parsed.error).replace('baseUrl', 'base_url'));
  for (const [variable, value] of Object.entries(parsed.data.variables)) {
    if (session.host.secrets.mask(value) === value) continue;
    throw invalidArguments('environment', `variables.${variable}: It holds a secret. Give that as {{secret:NAME}}.`);
  }
  return parsed.data;
}

async function set(args: EnvironmentArgs, call: Call) {
  await checkEmulation(args.emulate);
  const environment = environmentFrom(args, call);
  return { environment, path: await storeOf(call).put(environment, confirmationFor(call, args.confirm)) };
}

async function get({ name = '' }: EnvironmentArgs, call: Call) {
  const store = storeOf(call);
  return { environment: await store.get(name), path: store.pathOf(name) };
}

async function list(args: EnvironmentArgs, call: Call) {
  const { items, ...listing } = await storeOf(call).list(args);
  const environments = items.map(({ version, variables, ...rest }) => ({ ...rest, variables: Object.keys(variables) }));
  return { environments, ...listing };
}

async function remove({ name = '', confirm }: EnvironmentArgs, call: Call) {
  await storeOf(call).delete(name, confirmationFor(call, confirm));
  return { deleted: name };
}

export const ACTIONS = { set, get, list, delete: remove };
