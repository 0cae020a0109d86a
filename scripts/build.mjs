// Builds dist/, unless it was built from these very sources. With --types it also writes the package's declarations.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { build } from 'esbuild';
import { buildInjected } from './build-injected.mjs';

const sources = readdirSync('daemon', { recursive: true }).map((path) => `daemon/${path}`);
const withTypes = process.argv.includes('--types');
const inputs = createHash('sha256');
const settings = ['package.json', 'package-lock.json', 'tsconfig.json'];
for (const path of [...sources, ...settings, 'scripts/build.mjs', 'scripts/build-injected.mjs'])
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) inputs.update(path).update(readFileSync(path));
const [STAMP, builtFrom] = ['dist/built-from', inputs.digest('hex')];
if (existsSync(STAMP) && readFileSync(STAMP, 'utf8').startsWith(builtFrom + (withTypes ? ' with types' : '')))
  process.exit();
rmSync(STAMP, { force: true });

const node = { bundle: true, platform: 'node', target: 'node20', packages: 'external', logLevel: 'warning' };
const browser = { bundle: true, platform: 'browser', target: 'es2022', logLevel: 'warning' };

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const inEveryCommand = ['commander', 'eventsource-parser'];

const mainStaysApart = {
  name: 'main-stays-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\.\/main\.ts$/ }, () => ({ path: './main.js', external: true })),
};

// Commander loads this for subcommands that are programs of their own, of which there are none.
const commanderSpawnsNothing = {
  name: 'commander-spawns-nothing',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes('/node_modules/commander/') ? { path, namespace: 'unused' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
  },
};

// The SDK needs each route's method and path. Computing that table here keeps zod and the schemas, which take
// longer to load than a short command takes to run, out of the clients.
const { outputFiles } = await build({
  ...node,
  packages: 'bundle',
  format: 'esm',
  write: false,
  entryPoints: ['daemon/sdk/route-table.ts'],
});
const { routeTable } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`
);
const routeTableAsData = {
  name: 'route-table-as-data',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\/sdk\/route-table\.ts$/ }, () => ({
      contents: `export const routeTable = ${JSON.stringify(routeTable)};`,
    })),
};

const [, cli, web] = await Promise.all([
  build({
    ...node,
    format: 'esm',
    outdir: 'dist',
    entryPoints: {
      main: 'daemon/main.ts',
      offline: 'daemon/offline.ts',
      'rows-worker': 'daemon/runs/rows/worker.ts',
      sdk: 'daemon/sdk/index.ts',
    },
    plugins: [routeTableAsData],
  }),
  // One CommonJS file starts fastest, and the CLI runs once a command.
  build({
    ...node,
    packages: 'bundle',
    external: Object.keys(manifest.dependencies).filter((name) => !inEveryCommand.includes(name)),
    metafile: true,
    format: 'cjs',
    outfile: 'dist/cli.cjs',
    entryPoints: ['daemon/cli/main.ts'],
    plugins: [mainStaysApart, commanderSpawnsNothing, routeTableAsData],
  }),
  build({
    ...browser,
    format: 'esm',
    minify: true,
    metafile: true,
    loader: { '.woff2': 'file', '.svg': 'file' },
    assetNames: '[name]',
    outdir: 'dist/web',
    tsconfig: 'daemon/web/tsconfig.json',
    entryPoints: {
      sdk: 'daemon/sdk/browser.ts',
      desktop: 'daemon/web/element/index.ts',
      console: 'daemon/web/console/main.tsx',
      login: 'daemon/web/login/main.ts',
    },
    plugins: [routeTableAsData],
  }),
  buildInjected(
    sources.filter((path) => /\/injected\/[^/]+\.entry\.ts$/.test(path)),
    browser,
  ),
  build({
    ...browser,
    // A content script shares its globals with the page.
    format: 'iife',
    outdir: 'dist',
    outbase: 'daemon',
    entryPoints: sources.filter((path) => /\/extension\/[^/]+\.entry\.ts$/.test(path)),
  }),
]);

for (const path of sources.filter((path) => /(\.(sh|bash|py|html|svg|nft)|manifest\.json)$/.test(path))) {
  cpSync(path, path.replace(/^daemon/, 'dist'));
}
chmodSync('dist/cli.cjs', 0o755);

// A profile keeps the extension's worker, and would go on running an older release's. A new name and version end that.
const extension = 'dist/browser/extension';
const digest = createHash('sha256')
  .update(readFileSync(`${extension}/worker.entry.js`))
  .digest();
const worker = `worker-${digest.toString('hex', 0, 8)}.js`;
for (const name of readdirSync(extension)) if (name.startsWith('worker-')) rmSync(`${extension}/${name}`);
renameSync(`${extension}/worker.entry.js`, `${extension}/${worker}`);
writeFileSync(
  `${extension}/manifest.json`,
  JSON.stringify({
    ...JSON.parse(readFileSync(`${extension}/manifest.json`, 'utf8')),
    version: `2.${digest.readUInt16BE(0)}.${digest.readUInt16BE(2)}`,
    background: { service_worker: worker },
  }),
);

// The CLI and the pages bundle libraries and fonts, whose licences must travel with them.
const bundled = Object.keys({ ...cli.metafile.inputs, ...web.metafile.inputs }).flatMap(
  (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
const licences = [...new Set(bundled)].sort().flatMap((dir) =>
  readdirSync(dir)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${dir.replace(/^.*node_modules\//, '')}\n\n${readFileSync(`${dir}/${name}`, 'utf8')}`),
);
writeFileSync('dist/web/LICENSES.txt', licences.join(`\n${'-'.repeat(80)}\n`));

if (withTypes) {
  const emit = '--noEmit false --declaration --emitDeclarationOnly --rootDir daemon --outDir dist/types';
  for (const project of ['.', 'daemon/web']) {
    execFileSync('node_modules/.bin/tsc', ['-p', project, ...emit.split(' ')], { stdio: 'inherit' });
  }
}
writeFileSync(STAMP, builtFrom + (withTypes ? ' with types' : ''));
