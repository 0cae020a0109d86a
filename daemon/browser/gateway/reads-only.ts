// Whether a script can only read a page or wait for it, by its syntax. It knows a list of harmless names, so whatever
// it doesn't know counts as a change.
import { type AnyNode, parse } from 'acorn';
import { full } from 'acorn-walk';

const names = (list: string) => new Set(list.split(/\s+/));

/** They call what they are given. */
const CALL_BACK =
  names(`addEventListener catch every filter finally find findIndex findLast flatMap forEach map reduce
  requestAnimationFrame requestIdleCallback setInterval setTimeout some then queueMicrotask IntersectionObserver
  MutationObserver Promise ResizeObserver`);

const READ =
  names(`abs all allSettled any at ceil checkVisibility clearInterval clearTimeout cancelAnimationFrame closest
  concat contains disconnect elementFromPoint elementsFromPoint endsWith entries floor from fromEntries getAttribute
  getAttributeNames getBoundingClientRect getClientRects getComputedStyle getElementById getElementsByClassName
  getElementsByName getElementsByTagName getEntriesByType getItem getPropertyValue getRootNode getSelection has
  hasAttribute hasFocus includes indexOf isArray item join keys log match matchAll matches max min now observe parse
  parseFloat parseInt querySelector querySelectorAll race removeEventListener round serializeToString slice split
  startsWith stringify substring test toFixed toLowerCase toString toUpperCase trim values Array Boolean Date Error Map
  Number RegExp Set String URL URLSearchParams XMLSerializer`);

const PLAIN_VALUES = names('Boolean Number String undefined');

export function readsOnly(source: string): boolean {
  const nodes: AnyNode[] = [];
  const collect = (text: string) =>
    full(parse(text, { ecmaVersion: 'latest', allowAwaitOutsideFunction: true }), (node) => nodes.push(node));
  try {
    collect(/^\s*(async\s+)?function\b/.test(source) ? `(${source}\n)` : source);
  } catch {
    return false;
  }
  const { locals, own, aliases } = declaredIn(nodes);
  const isLocal = (node: AnyNode) => node.type === 'Identifier' && locals.has(node.name);
  const isOwn = (node: AnyNode) => node.type === 'Identifier' && own.has(node.name);
  const isOwnFunction = (node: AnyNode) =>
    node.type.endsWith('FunctionExpression') ||
    (node.type === 'Identifier' && isLocal(node) && !aliases.has(node.name));
  const mayWrite = (target: AnyNode) =>
    isLocal(target) || (target.type === 'MemberExpression' && isOwn(target.object));
  const mayCall = (callee: AnyNode, values: AnyNode[]) => {
    if (isOwnFunction(callee)) return true;
    const named = callee.type === 'MemberExpression' && !callee.computed ? callee.property : callee;
    const name = named.type === 'Identifier' ? named.name : '';
    // With a value, jQuery's `text` would write.
    if (['text', 'json'].includes(name)) return !values.length;
    if (!CALL_BACK.has(name))
      return READ.has(name) || (callee.type === 'MemberExpression' && isOwn(callee.object));
    const called = values[name === 'addEventListener' ? 1 : 0];
    return (
      !called || isOwnFunction(called) || (called.type === 'Identifier' && PLAIN_VALUES.has(called.name))
    );
  };
  return nodes.every((node) => {
    switch (node.type) {
      case 'AssignmentExpression':
        return mayWrite(node.left);
      case 'UpdateExpression':
        return mayWrite(node.argument);
      case 'UnaryExpression':
        return node.operator !== 'delete' || mayWrite(node.argument);
      case 'CallExpression':
      case 'NewExpression':
        return mayCall(node.callee, node.arguments);
      default:
        return ![
          'TaggedTemplateExpression',
          'ImportExpression',
          'WithStatement',
          'DebuggerStatement',
        ].includes(node.type);
    }
  });
}

/** The script's variables; those that hold a list or object of its own making; and those that may hold the page's function. */
function declaredIn(nodes: AnyNode[]) {
  const [locals, own, aliases] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const boundBy = (pattern: AnyNode | null | undefined): string[] => {
    if (pattern?.type === 'Identifier') return [pattern.name];
    if (pattern?.type === 'AssignmentPattern') return boundBy(pattern.left);
    if (pattern?.type === 'RestElement') return boundBy(pattern.argument);
    if (pattern?.type === 'ArrayPattern') return pattern.elements.flatMap(boundBy);
    if (pattern?.type !== 'ObjectPattern') return [];
    return pattern.properties.flatMap((each) => boundBy(each.type === 'Property' ? each.value : each));
  };
  for (const node of nodes) {
    if ('params' in node) for (const name of [node.id, ...node.params].flatMap(boundBy)) locals.add(name);
    if (node.type !== 'VariableDeclarator') continue;
    const made = node.init?.type ?? '';
    for (const name of boundBy(node.id)) {
      locals.add(name);
      if (node.id.type === 'Identifier' && ['ArrayExpression', 'ObjectExpression'].includes(made))
        own.add(name);
      if (!made.endsWith('FunctionExpression')) aliases.add(name);
    }
  }
  return { locals, own, aliases };
}
