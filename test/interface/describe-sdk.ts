import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseFileSync } from '@swc/core';

const statementsOf = (file) => parseFileSync(file, { syntax: 'typescript' }).body;

/** Types are not there at run time, so the names come from the source. */
function exportsOf(file) {
  return statementsOf(file).flatMap(({ type, source, specifiers, declaration }) => {
    if (type === 'ExportAllDeclaration') return exportsOf(join(dirname(file), source.value));
    if (type === 'ExportNamedDeclaration')
      return specifiers.map(({ exported, orig }) => (exported ?? orig).value);
    if (type !== 'ExportDeclaration') return [];
    return (declaration.declarations ?? [declaration]).map(({ id, identifier }) => (id ?? identifier).value);
  });
}

/** The public methods and fields of each class in a folder, by the class's name. */
function classesIn(folder) {
  const classes = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .flatMap((name) => statementsOf(join(folder, name)))
    .map((statement) => statement.declaration ?? statement)
    .filter(({ type }) => type === 'ClassDeclaration');
  const membersOf = (name) => {
    const declared = classes.find(({ identifier }) => identifier.value === name);
    if (!declared) return [];
    const own = declared.body
      .flatMap((member) => (member.type === 'Constructor' ? member.params : member))
      .filter(({ type, accessibility }) => type !== 'Parameter' && !/private|protected/.test(accessibility))
      .map(({ key, param, function: method }) => ({ name: (key ?? param).value, params: method?.params }));
    return [...own, ...membersOf(declared.superClass?.value)];
  };
  return membersOf;
}

function describeMember(owner, { name, params = [] }) {
  const labelled = params.map(({ pat }, index) => ({ label: `argument ${index + 1}`, pat }));
  const isRequired = ({ pat }) => !pat.optional && !/AssignmentPattern|RestElement/.test(pat.type);
  return {
    name: `sdk ${owner}.${name}`,
    offers: labelled.map(({ label }) => label),
    requires: labelled.filter(isRequired).map(({ label }) => label),
  };
}

/** What the package exports, and every method that can be reached from `connect`. */
export async function describeSdk(root) {
  const membersOf = classesIn(join(root, 'daemon/sdk'));
  const walk = (path, object) =>
    membersOf(object?.constructor.name).flatMap((member) => [
      describeMember(path, member),
      ...(member.params ? [] : walk(`${path}.${member.name}`, object[member.name])),
    ]);
  const { connect } = await import(join(root, 'daemon/sdk/index.ts'));
  const conifer = connect({ home: root });
  const computer = conifer.computer('any');
  const valuesOf = async (file) =>
    Object.keys(await import(join(root, file))).map((name) => `the value ${name}`);
  const entryPoint = async (name, source, built) => ({
    name: `exports of ${name}`,
    offers: [...new Set(exportsOf(join(root, source))), ...(built ? await valuesOf(built) : [])],
  });
  return [
    {
      name: 'package',
      offers: Object.keys(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).exports),
    },
    await entryPoint('conifer', 'daemon/sdk/index.ts', 'dist/sdk.js'),
    await entryPoint('conifer/browser', 'daemon/sdk/browser.ts', 'dist/web/sdk.js'),
    await entryPoint('conifer/desktop', 'daemon/web/element/index.ts'),
    ...walk('conifer', conifer),
    ...walk('computer', computer),
    ...walk('session', computer.session('any')),
    ...membersOf('Terminal').map((member) => describeMember('Terminal', member)),
  ];
}
