// Prints the public interface of a built checkout, as one JSON line for each part of it.
// To record what a release's docs show of it, check it out in FOLDER, install and build it there, and run:
//   npx tsx test/interface/describe.ts FOLDER --shown > test/interface/releases/COMMIT.jsonl
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { startDaemon } from '../support/daemon.ts';
import { describeSdk } from './describe-sdk.ts';
import { onlyShown } from './shown.ts';

const root = resolve(process.argv[2]);
const isRelease = process.argv.includes('--shown');
const load = (path) => import(join(root, path));

async function describeRoutes() {
  const daemon = await startDaemon({ bin: join(root, 'dist/cli.cjs') });
  const { json } = await daemon.request('GET', '/openapi.json').finally(() => daemon.close());
  return Object.entries(json.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => {
      const query = operation.parameters.filter((parameter) => parameter.in === 'query');
      const [status, { content = {} }] = Object.entries(operation.responses)[0];
      return {
        name: `route ${method.toUpperCase()} ${path}`,
        same: { needs: operation['x-needs'], status },
        offers: [
          ...Object.keys(content).map((type) => `a reply of ${type}`),
          ...Object.keys(operation.requestBody?.content ?? {}).map((type) => `a body of ${type}`),
        ],
        inputs: {
          query: {
            type: 'object',
            properties: Object.fromEntries(query.map(({ name, schema }) => [name, schema])),
            required: query.filter(({ required }) => required).map(({ name }) => name),
          },
          body: operation.requestBody?.content['application/json']?.schema ?? { type: 'object' },
        },
        reply: content['application/json']?.schema,
      };
    }),
  );
}

async function describeErrors() {
  const { errorTypes } = await load('daemon/contract/errors.ts');
  return Object.entries(errorTypes).map(([slug, [status, retryable = false]]) => ({
    name: `error ${slug}`,
    same: { status, retryable },
  }));
}

/** The tools of a browser session with no skills and no vault. None is run, so the rest of their host is a blank. */
async function describeTools() {
  const { sessionTools } = await load('daemon/agent/tools/index.ts');
  const { specOf } = await load('daemon/agent/model.ts');
  const blank = new Proxy(() => [], { get: () => blank });
  return sessionTools(blank).map((tool) => ({
    name: `tool ${tool.name}`,
    inputs: { arguments: specOf(tool).schema },
  }));
}

async function describeConfig() {
  const { Config } = await load('daemon/contract/config/index.ts');
  return { name: 'config', inputs: { keys: Config.toJSONSchema({ io: 'input', unrepresentable: 'any' }) } };
}

/** Runs the CLI with no arguments, so that it defines every command, and stops it before it parses them. */
async function describeCli() {
  const { Command } = createRequire(join(root, 'package.json'))('commander');
  process.argv.length = 2;
  const program = await new Promise((defined, fail) => {
    Command.prototype.parseAsync = function () {
      defined(this);
    };
    load('daemon/cli/main.ts').catch(fail);
  });
  return commandsOf(program, 'command');
}

function commandsOf(command, parent) {
  const name = `${parent} ${command.name()}`;
  const choices = (label, { argChoices = [] }) => argChoices.map((choice) => `${label} ${choice}`);
  const flags = command.options.flatMap((option) => {
    const value = option.required ? ' VALUE' : option.optional ? ' [VALUE]' : '';
    const spellings = [option.short, option.long].filter(Boolean).map((flag) => flag + value);
    return [...spellings, ...choices(option.long, option)];
  });
  const positions = command.registeredArguments.map((argument, index) => [`argument ${index + 1}`, argument]);
  const part = {
    name,
    offers: [
      ...command.aliases().map((alias) => `the alias ${alias}`),
      ...flags,
      ...positions.flatMap(([label, argument]) => [label, ...choices(label, argument)]),
      ...positions.filter(([, { variadic }]) => variadic).map(([label]) => `${label} repeated`),
    ],
    requires: [
      ...command.options.filter(({ mandatory }) => mandatory).map(({ long }) => long),
      ...positions.filter(([, { required }]) => required).map(([label]) => label),
    ],
  };
  return [part, ...command.commands.flatMap((child) => commandsOf(child, name))];
}

const parts = await Promise.all([
  describeRoutes(),
  describeErrors(),
  describeSdk(root),
  describeCli(),
  describeConfig(),
  describeTools(),
]).then((all) => (isRelease ? onlyShown(all.flat(), root) : all.flat()));
// A schema's prose may change freely. A field that is named `description` is an object, and stays.
const withoutProse = (key, value) => (key === 'description' && typeof value === 'string' ? undefined : value);
for (const part of parts) console.log(JSON.stringify(part, withoutProse));
