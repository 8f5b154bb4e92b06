import assert from 'node:assert/strict';
import { doJobs } from './jobs.ts';
import { startNodeRed } from './servers/node-red.ts';

const CODE = 'if (msg.payload) {\n    msg.topic = "seen (once)";\n}\nreturn msg;';

/** Replaces all that is deployed with one flow of these nodes, and opens it. */
async function openFlow(agent, { origin, api }, name: string, nodes: object[] = []) {
  await api('/flows', [{ id: name, type: 'tab', label: name }, ...nodes.map((node) => ({ ...node, z: name }))]);
  await agent.open(origin);
  await agent.expect({ text: name });
}

/** Gives the deployed nodes by their type. */
async function deploy(agent, { api }) {
  await agent.click('link Deploy');
  await agent.expect({ text: 'Successfully deployed' });
  return Object.fromEntries((await api('/flows')).map((node) => [node.type, node]));
}

doJobs('Node-RED', startNodeRed, {
  async 'wires two nodes and deploys'(agent, nodeRed, name) {
    await openFlow(agent, nodeRed, name);
    await agent.call('drag', { from_selector: await agent.find('draggable inject'), to_x: 350, to_y: 200 });
    await agent.call('drag', { from_selector: await agent.find('draggable debug'), to_x: 600, to_y: 200 });
    await agent.call('drag', {
      from_selector: await agent.find('draggable timestamp', /port output/),
      to_selector: await agent.find('draggable debug 1', /port input/),
    });

    const { inject, debug } = await deploy(agent, nodeRed);
    assert.deepEqual(inject.wires, [[debug.id]]);
  },

  async 'edits a function and deploys'(agent, nodeRed, name) {
    const node = { id: 'mark', type: 'function', name: 'Mark', func: 'return msg;', outputs: 1, x: 200, y: 100 };
    await openFlow(agent, nodeRed, name, [{ ...node, wires: [[]] }]);
    await agent.call('click', { selector: await agent.find('draggable Mark'), click_count: 2 });
    await agent.expect({ text: 'return msg;' });
    await agent.fill(/^textbox Editor content/, CODE);
    await agent.click('button Done');

    assert.equal((await deploy(agent, nodeRed)).function.func, CODE);
  },
});
