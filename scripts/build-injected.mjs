// Bundles the scripts that run inside pages. Each is one expression's worth: `<script>; injected` gives its exports.
import { relative, resolve } from 'node:path';
import { build } from 'esbuild';

/** Every document gets this one first. The others call its modules, and carry no copy of them. */
const CORE = 'daemon/page/injected/page.entry.ts';
/** These also run where there is no core: as a document starts, and in a blind window. */
const ALONE = ['recorder', 'sign-in-form'].map((name) => `daemon/skills/injected/${name}.entry.ts`);

export async function buildInjected(entries, browser) {
  // Each new document is sent these, and parses them.
  const script = { ...browser, format: 'iife', globalName: 'injected', minify: true };
  const files = { outdir: 'dist', outbase: 'daemon' };
  const survey = async (options) =>
    (await build({ ...browser, ...files, format: 'esm', write: false, metafile: true, ...options })).metafile;

  const { inputs } = await survey({ entryPoints: [CORE] });
  const entryPoints = Object.keys(inputs).filter((path) => path.startsWith('daemon/'));
  const { outputs } = await survey({ entryPoints });
  const exportsOf = new Map(Object.values(outputs).map(({ entryPoint, exports }) => [entryPoint, exports]));
  const shared = [];
  const fromCore = {
    name: 'from-core',
    setup: (bundler) =>
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        const module = relative('.', path);
        if (!exportsOf.has(module)) return undefined;
        shared.push(module);
        const get = `const get = (name) => globalThis.coniferCore[${JSON.stringify(module)}][name];`;
        const lines = exportsOf
          .get(module)
          .map((name) => `export const ${name} = /* @__PURE__ */ get('${name}');`);
        return { contents: [get, ...lines].join('\n') };
      }),
  };
  const others = entries.filter((path) => path !== CORE && !ALONE.includes(path));
  await build({ ...script, ...files, entryPoints: others, plugins: [fromCore] });

  const modules = [...new Set(shared)].sort();
  const contents = [
    `export * from './${CORE}';`,
    ...modules.map((module, index) => `import * as m${index} from './${module}';`),
    `globalThis.coniferCore = { ${modules.map((module, index) => `'${module}': m${index}`)} };`,
  ].join('\n');
  await Promise.all([
    build({
      ...script,
      stdin: { contents, resolveDir: resolve() },
      outfile: 'dist/page/injected/page.entry.js',
    }),
    build({ ...script, ...files, entryPoints: ALONE }),
  ]);
}
