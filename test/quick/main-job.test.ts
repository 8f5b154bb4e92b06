import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onEveryDriver } from '../support/drivers.ts';
import { refOf } from '../support/outline.ts';

const FORM = `<title>Sign up</title><h1>Join the club</h1><label>Name <input id="who"></label>
  <button onclick="members.push(who.value)">Join</button><script>var members = []</script>`;

onEveryDriver('the main job', (app) => {
  it('opens, reads, fills, clicks and closes', async () => {
    const tabsBefore = await app.tabIds();
    await app.open(FORM);
    assert.equal(await app.read('document.title'), 'Sign up');

    assert.match((await app.ok('get_page_content')).text, /Join the club/);
    const { snapshot } = await app.ok('snapshot');

    await app.ok('fill', { selector: refOf(snapshot, 'textbox Name'), value: 'Ada' });
    const { trusted } = await app.ok('click', { selector: refOf(snapshot, 'button Join') });
    assert.deepEqual(await app.read('members'), ['Ada']);
    assert.equal(trusted, app.devtools);

    await app.ok('close_tab');
    assert.deepEqual(await app.tabIds(), tabsBefore);
  });
});
