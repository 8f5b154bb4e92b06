import assert from 'node:assert/strict';
import type { Bench, RunningServer } from './bench.ts';
import { signInPage } from './fixtures.ts';
import { freshText, medianMs } from './measure.ts';
import { againstLimit, againstPeers, pick } from './report.ts';

function newForm({ site }: Bench) {
  const names = { email: freshText(), password: freshText() };
  const account = { email: `${freshText()}@example.com`, password: freshText() };
  const action = site.page('<title>Home</title><h1>Welcome</h1>');
  const submissions = () => site.requestsTo(new URL(action).pathname).map(({ body }) => body);
  const expected = String(new URLSearchParams({ [names.email]: account.email, [names.password]: account.password }));
  return { url: site.page(signInPage(action, names)), account, action, submissions, expected };
}

async function timeSignIn(bench: Bench, { jobs, inspector, calls }: RunningServer) {
  const ways = [];
  for (const signIn of jobs.signIns) {
    let form: ReturnType<typeof newForm>;
    let callsBefore: number;
    const action = {
      async prepare() {
        form = newForm(bench);
        callsBefore = calls();
        await inspector.waitUntilIdle();
      },
      act: () => signIn(form.url, form.account),
      async check() {
        assert.deepEqual(form.submissions(), [form.expected]);
        await inspector.expectLoaded(form.action);
      },
    };
    ways.push({ ms: await medianMs(action, bench.repeats(10)), calls: calls() - callsBefore });
  }
  return ways.toSorted((a, b) => a.ms - b.ms)[0];
}

export async function signIn(bench: Bench) {
  const results = await bench.withEach((server) => timeSignIn(bench, server));
  const figures = (key: string) => pick(results, (result) => result[key]);
  return [
    againstPeers('Sign in on an unseen form, ms', figures('ms'), 0.6),
    againstLimit('Sign in on an unseen form, calls', figures('calls'), 2),
  ];
}
