/** A name of its own for each column, from its key and its header. */
export function nameColumns(headers: [key: string, header: string][]): string[] {
  const names: string[] = [];
  for (const [key, header] of headers) {
    const base = header || `Column ${Number(key) + 1}`;
    let name = base;
    for (let number = 2; names.includes(name); number++) name = `${base} ${number}`;
    names.push(name);
  }
  return names;
}
