import { expect, test } from 'vitest';
import { runCli } from '../support/daemon.ts';
import { useStage } from './stage.ts';

const stage = useStage();
const { open, run, refused } = stage;
const button = (name, entry = name) => `<button onclick="log('${entry}')">${name}</button>`;
const read = async (target) => (await run('read', target)).text;
const missing = async (action, target) => (await refused(action, { ...target, timeout_ms: 50 })).slug;

const TREES = `<table><thead><tr><th>Tree<th>Owner<th>Stock<th>Keep<th>Actions<tbody>${[
  ['Cedar', 'Ada', 4],
  ['Birch', 'Bo', 7],
  ['cedar', 'Cy', 9],
]
  .map(
    ([tree, owner, stock]) =>
      `<tr><td>${tree}<td>${owner}<td><input id="${owner}" value="${stock}"> kg<td><input type="checkbox" id="keep${owner}"><td>${button('Fell', tree)}`,
  )
  .join('')}</table>`;

test('a label names a field whether it is tied to it, stands beside it or is its placeholder', async () => {
  await open(`<h2>Email</h2><p><label>Email: <input id="a"></label><p><span>Town *</span><input id="b">
    <p><input id="c" placeholder="Notes"><p><input id="d" type="checkbox"> Gift<p><b>Total</b> <i>12.50</i>`);
  for (const label of ['email', 'Town', 'Notes']) await run('fill', { label, text: label });
  await run('check', { label: 'Gift' });
  expect(await stage.evaluate('[a.value, b.value, c.value, d.checked]')).toEqual([
    'email',
    'Town',
    'Notes',
    true,
  ]);
  expect(await read({ label: 'Total' })).toBe('12.50');
  expect(await missing('click', { label: 'Total' })).toBe('element-not-found');
  expect(await missing('fill', { label: 'Tow', text: 'x' })).toBe('element-not-found');
});

test('a row and a column name a cell, its field or its button', async () => {
  await open(TREES);
  await run('click', { name: 'Fell', row: 'birch' });
  await run('click', { row: 'cedar', column: 'Actions' });
  await run('click', { role: 'button', row: 'Cedar' });
  await run('fill', { row: 'Birch', column: 'Stock', text: '8' });
  await run('check', { row: 'Ada', column: '4' });
  await expect.poll(stage.logged).toEqual(['Birch', 'cedar', 'Cedar']);
  expect(await stage.evaluate('[Ada.value, Bo.value, keepAda.checked]')).toEqual(['4', '8', true]);
  expect(await read({ row: 'Birch', column: 'owner' })).toBe('Bo');
  expect(await read({ row: 'Birch', column: 'Tree' })).toBe('Birch');
  expect(await read({ row: 'Bo' })).toMatch(/^Birch\tBo/);
  expect(await missing('click', { name: 'Fell', row: 'CEDAR' })).toBe('ambiguous-target');
  expect((await refused('click', { name: 'Fell', row: 'Bir', timeout_ms: 50 })).message).toContain(
    'Nothing matches "Fell" in the row "Bir".',
  );
});

test('columns are counted through spans, pinned columns and a separate header', async () => {
  const row = (index, role, first, ...texts) =>
    `<div role="row" aria-rowindex="${index}">${texts.map((text, at) => `<span role="${role}" aria-colindex="${first + at}">${text}</span>`).join('')}</div>`;
  await open(`<table><thead><tr><th rowspan="2">Site<th colspan="2">Sales<tr><th>Q1<th>Q2
      <tbody><tr><td rowspan="2">North<td>n1<td>n2<tr><td>m1<td>m2</table>
    <section><div><table><tr><th>Key<th>Value</table></div><div><table><tr><td>k<td>v</table></div></section>
    <div role="grid">${row(1, 'columnheader', 1, 'Code')}${row(1, 'columnheader', 2, 'Size', 'Price')}
      <div>${row(3, 'gridcell', 1, 'B')}${row(2, 'gridcell', 1, 'A')}</div>
      <div>${row(2, 'gridcell', 3, 'a-price')}${row(3, 'gridcell', 2, 'b-size', 'b-price')}</div></div>`);
  expect(await read({ row: 'North', column: 'Q1' })).toBe('n1');
  expect(await read({ row: 'm1', column: 'Sales Q2' })).toBe('m2');
  expect(await read({ row: 'k', column: 'Value' })).toBe('v');
  expect(await read({ row: 'A', column: 'Price' })).toBe('a-price');
  expect(await read({ row: 'B', column: 'Size' })).toBe('b-size');
  expect(await missing('read', { row: 'A', column: 'Size' })).toBe('element-not-found');
});

test("a row never lends its text to another row's button", async () => {
  const card = (tree, ...names) =>
    `<div class="card"><b>${tree}</b><div class="bar">${names.map((name) => button(name, tree)).join('')}</div></div>`;
  await open(`<table><tr><td>${card('Ash', 'Edit', 'Remove')}${card('Yew', 'Edit')}</table>
    <ul><li>Parent ${button('Drop', 'Parent')}<ul><li>Child ${button('Move', 'Child')}</ul></ul>`);
  await run('click', { name: 'Edit', row: 'Yew' });
  await run('click', { name: 'Drop', row: 'Parent' });
  for (const [name, row] of [
    ['Remove', 'Yew'],
    ['Drop', 'Child'],
    ['Move', 'Parent'],
  ])
    expect([name, await missing('click', { name, row })]).toEqual([name, 'element-not-found']);
  expect(await stage.logged()).toEqual(['Yew', 'Parent']);
});

test('within narrows to a section, also from the command line', async () => {
  await open(`<fieldset><legend>Billing</legend><label>Town <input id="a"></label></fieldset>
    <section><h2>Delivery</h2><label>Town <input id="b"></label></section>${TREES}`);
  expect(await missing('fill', { label: 'Town', text: 'x' })).toBe('ambiguous-target');
  await run('fill', { label: 'Town', within: 'billing', text: 'Oslo' });
  const cli = (tool, ...words) =>
    runCli(['page', tool, `work/${stage.session.name}`, ...words], {
      env: { CONIFER_HOME: stage.daemon.home },
    });
  expect(await cli('fill', 'label=Town', 'Rome', '--within', 'Delivery')).toMatchObject({ code: 0 });
  expect(await stage.evaluate('[a.value, b.value]')).toEqual(['Oslo', 'Rome']);
  expect((await cli('read', 'column=Owner', '--row', 'Birch')).stdout).toBe('Bo\n');
});

test('a target whose parts contradict each other is refused', async () => {
  await open(TREES);
  for (const target of [{ ref: 'e1', row: 'Birch' }, { name: 'Fell', label: 'Fell' }, { within: 'Trees' }])
    expect(await missing('click', target)).toBe('invalid-field');
});

test('a name means the option that a person sees, not its copy for screen readers', async () => {
  const list = (
    style,
    entry,
  ) => `<div><div role="listbox" style="${style}"><div role="option">${entry}</div></div>
    <div><div onclick="log('${entry}')">${entry}</div></div></div>`;
  await open(`<p>Net 30</p>${list('width:0;height:0;overflow:hidden', 'Net 30')}
    ${list('position:absolute;left:-9999px', 'Net 60')}
    <div style="height:0;overflow:hidden">${button('Pay', 'unseen')}</div><main><div><p>${button('Pay')}</div></main>
    <div style="height:0;overflow:hidden"><p style="position:absolute;top:300px">${button('Out')}</div><p>Out`);
  await run('click', { name: 'Net 30' });
  await run('click', { name: 'Net 60', role: 'option' });
  await run('click', { name: 'Pay' });
  await run('click', { name: 'Out' });
  await expect.poll(stage.logged).toEqual(['Net 30', 'Net 60', 'Pay', 'Out']);
});
