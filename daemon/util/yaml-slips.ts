/** Causes that the YAML parser's own message does not name. */
const SLIPS: [RegExp, string][] = [
  [/[:-] +\{\{/, 'Put quotes round a value that begins with {{.'],
  [/(^\s*|[:-] *)\u00a0|\u00a0\s*$/, 'The line has a no-break space. Type a plain one.'],
  [/^```/, 'Take out the lines of ``` round the YAML.'],
  [/^---\s*$/, 'A line of --- begins a second document. Take it out.'],
];

/** What is likely wrong with a line that the parser refused. */
export const slipIn = (line = ''): string | undefined => SLIPS.find(([sign]) => sign.test(line))?.[1];
