/** A spreadsheet would run a cell that begins like a formula. A plain number is none. */
export const asPlainCell = (cell: string): string =>
  /^\s*[=+\-@]|^[\t\r]/.test(cell) && !/^[-+]?[\d.,\s]+%?$/.test(cell) ? `'${cell}` : cell;
