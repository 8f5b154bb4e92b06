import { writeFileSync } from 'node:fs';
import { connect } from './host-client.js';
import { createBridge } from './objc.js';
import { createRealm } from './realm.js';
import { createSpecifiers } from './specifiers.js';

const STDOUT = 1;
const STDERR = 2;
const UNCAUGHT_EXCEPTION = -2700;

const [socketPath, jxaModule, languageFlag, language, sourceFlag, source, ...argv] = process.argv.slice(2);
if (languageFlag !== '-l' || language !== 'JavaScript' || sourceFlag !== '-e' || source === undefined) {
  writeFileSync(STDERR, 'usage: osascript -l JavaScript -e source [argument ...]\n');
  process.exit(2);
}

const { createApplication } = await import(jxaModule);
const call = await connect(socketPath, 'osascript');
const realm = createRealm();
const withheld = [];

function ask(name, request) {
  const { value, error } = call(name, request);
  return error ? realm.raise(error.message, error.errorNumber) : value;
}

function sleep(seconds) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, seconds * 1000);
}

/** osascript itself, which can show a notification once it has the standard additions. */
function currentApplication() {
  let hasAdditions = false;
  return realm.strict('currentApplication', {
    set includeStandardAdditions(value) {
      hasAdditions = value;
    },
    displayNotification(message, { withTitle }) {
      if (!hasAdditions) realm.raise('Message not understood.', -1708);
      ask('notify', { title: withTitle, message });
    },
  });
}

function runScript() {
  const { withholdOutput, syntaxError, appNames } = ask('start', { source });
  if (syntaxError) throw new SyntaxError(syntaxError);
  const writeOutput = (bytes) => void (withholdOutput ? withheld.push(bytes) : writeFileSync(STDOUT, bytes));
  const specifiers = createSpecifiers(realm, ask);
  const findApplication = (name) =>
    appNames.includes(name) ? createApplication(specifiers) : realm.raise("Application can't be found.", -2700);
  Object.assign(realm.context, createBridge(realm, ask, writeOutput), {
    Application: realm.strict('Application', { currentApplication }, { call: findApplication }),
    delay: sleep,
    console: realm.strict('console', { log: (...values) => writeFileSync(STDERR, `${values.join(' ')}\n`) }),
  });

  const lastValue = realm.run(source);
  const { run } = realm.context;
  const result = typeof run === 'function' ? run(realm.copyIntoRealm(argv)) : lastValue;
  if (result !== undefined) writeOutput(Buffer.from(`${Array.isArray(result) ? result.join(', ') : result}\n`));
}

try {
  runScript();
} catch (error) {
  writeFileSync(STDERR, `execution error: Error: ${error} (${error?.errorNumber ?? UNCAUGHT_EXCEPTION})\n`);
  process.exitCode = 1;
}
if (withheld.length > 0) writeFileSync(STDOUT, Buffer.concat(withheld));
process.exit();
