import assert from 'node:assert/strict';
import { doJobs } from './jobs.ts';
import { startGitea, USER } from './servers/gitea.ts';
import { PASSWORD } from './servers/serve.ts';

const README = `# Field notes\n\n${Array.from({ length: 120 }, (_, day) => `  - Day ${day} (dry): "calm"\n`).join('')}`;

async function makeRepository({ api }, name: string) {
  await api('/user/repos', { name, auto_init: true, issue_labels: 'Default' });
  return `/${USER}/${name}`;
}

/** Opens a new issue's page, and gives the function that reads the issue from the API. */
async function openIssue(agent, gitea, name: string) {
  const repository = await makeRepository(gitea, name);
  const { number, html_url } = await gitea.api(`/repos${repository}/issues`, { title: 'The door sticks' });
  await agent.open(html_url);
  return () => gitea.api(`/repos${repository}/issues/${number}`);
}

doJobs('Gitea', startGitea, {
  async 'signs in to Gitea'(agent, { origin }) {
    await agent.open(`${origin}/user/settings`);
    await agent.fill('textbox Username or Email Address', USER);
    await agent.fill('textbox Password', PASSWORD, { submit: true });
    await agent.expect({ url_contains: '/user/settings', text: 'Public Profile' });
  },

  async 'makes a repository'(agent, { origin, api }, name) {
    await agent.open(origin);
    await agent.click('clickable Create…');
    await agent.click(/^\w+ New Repository$/);
    const fields = [
      { selector: await agent.find('textbox Repository Name'), value: name },
      { selector: await agent.find('checkbox Make repository private'), value: 'true' },
      { selector: await agent.find('textbox Description'), value: 'Field notes' },
      { selector: await agent.find('checkbox Initialize Repository'), value: 'true' },
    ];
    await agent.call('fill_form', { fields });
    await agent.call('select_option', { selector: await agent.find('License', /^combobox/), option: 'MIT' });
    await agent.click('button Create Repository');

    const repository = await api(`/repos/${USER}/${name}`);
    assert.deepEqual([repository.private, repository.description], [true, 'Field notes']);
    assert.match(atob((await api(`/repos/${USER}/${name}/contents/LICENSE`)).content), /^MIT License/);
  },

  async 'edits a file'(agent, gitea, name) {
    const repository = await makeRepository(gitea, name);
    await agent.open(`${gitea.origin}${repository}/src/branch/main/README.md`);
    await agent.click('link Edit File');
    await agent.expect({ selector: 'label=Editor content', state: 'present' });
    await agent.fill(/^textbox Editor content/, README);
    await agent.click('button Commit Changes');
    await agent.expect({ url_contains: '/src/' });

    assert.equal(atob((await gitea.api(`/repos${repository}/contents/README.md`)).content), README);
  },

  async 'labels an issue'(agent, gitea, name) {
    const readIssue = await openIssue(agent, gitea, name);
    await agent.call('select_option', { selector: await agent.find('combobox = Labels'), option: 'bug' });
    await agent.call('click', { selector: 'text=No description provided' });
    await agent.expect({ text: 'added the bug label' });

    assert.deepEqual(
      (await readIssue()).labels.map((label) => label.name),
      ['bug'],
    );
  },

  async 'closes an issue'(agent, gitea, name) {
    const readIssue = await openIssue(agent, gitea, name);
    await agent.click('button Close Issue');
    await agent.expect({ text: 'closed this issue' });

    assert.equal((await readIssue()).state, 'closed');
  },

  async 'deletes an issue'(agent, gitea, name) {
    const readIssue = await openIssue(agent, gitea, name);
    await agent.click('button Delete');
    await agent.click('Delete this issue?', 'button Yes');

    assert.equal(await readIssue(), undefined);
  },
});
