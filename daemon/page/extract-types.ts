// The script that reads a table, a grid or a repeated list as rows.

export interface DrawnRow {
  /** Where the row stands among all of them, also those that are not drawn now. */
  position: number;
  /** By column. A cell that is not drawn now is absent. */
  cells: Record<string, string>;
}

export interface Drawn {
  /** Each column's key and name, in order. */
  columns: [key: string, name: string][];
  /** From the top. */
  rows: DrawnRow[];
  /** Their positions are the page's own numbers, and not pixels. */
  numbered: boolean;
  /** The pane is scrolled to where rows belong, and none is drawn there. */
  blank?: boolean;
  /** How many rows the page says that there are. */
  total?: number;
  /** How many columns it says that there are. */
  width?: number;
}

export interface ExtractScript {
  /** Settles on the collection in or round an element, or on the document's largest. Returns its size. */
  findCollection(ref: string | null, rows?: string): number;
  /** A `Drawn` as JSON, which crosses CDP faster than the objects would. */
  readRows(urls: boolean): string | undefined;
  /** Moves the pane that holds the rows. Returns whether it moved. */
  scrollRows(way: 'top' | 'down' | 'back' | 'start' | 'right'): Promise<boolean>;
  /** The ref of the control that leads to the collection's next page. */
  nextPage(): string | undefined;
  /** The words of a control below the rows that may lead to more. */
  follower(): string | undefined;
  isUsable(ref: string): boolean;
  /** Whether the control says that it adds rows to those that are there. */
  addsRows(ref: string): boolean;
}
