// A row imports only its own folder and the rows below it.
const rows = [
  ['main.ts', 'offline.ts'],
  ['api'],
  ['runs'],
  ['computer'],
  ['agent'],
  ['skills'],
  ['page', 'shell', 'files'],
  ['browser'],
  ['desktop', 'vault'],
  ['runtime', 'store', 'access'],
  ['util'],
  ['contract'],
];
const clients = ['sdk', 'cli', 'web'];
const within = (names) => `^daemon/(${names.join('|')})(/|$)`;
const only = (name, allowed) => ({
  name: `${name}-imports-downward`,
  severity: 'error',
  from: { path: within([name]) },
  to: { path: '^daemon/', pathNot: within([name, ...allowed]) },
});

module.exports = {
  forbidden: [
    ...rows.flatMap((row, index) => row.map((name) => only(name, rows.slice(index + 1).flat()))),
    only('sdk', ['contract']),
    only('web', ['contract', 'sdk']),
    {
      ...only('cli', ['contract', 'sdk', 'util']),
      from: { path: within(['cli']), pathNot: '^daemon/cli/serve\\.ts$' },
    },
    { ...only('cli', ['contract', 'sdk', 'util', 'main.ts']), name: 'serve-loads-only-main' },
    {
      name: 'every-folder-has-a-row',
      severity: 'error',
      from: { path: '^daemon/', pathNot: within([...rows.flat(), ...clients]) },
      to: {},
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true },
    },
  ],
  // Its swc parser can't read TSX, so biome.json holds the clients' rule for those files.
  options: { parser: 'swc', extraExtensionsToScan: ['.tsx'], doNotFollow: { path: 'node_modules' } },
};
