/**
 * What takes a home from one format to the next. A released migration is never edited, and imports nothing
 * that may change.
 *
 * The steps on files run again after a kill, and after a file is put back from an older backup. So each must
 * write durably, leave alone what is already in its new form, and pass over a damaged file: the reader of that
 * file reports it.
 */
export interface Migration {
  /** SQL for `conifer.db`. It runs in one transaction, before the other steps. */
  tables?: string;
  /** Changes files that belong to no Computer. */
  home?(home: string): Promise<void>;
  /** Changes one Computer's directory. It is also run on an imported export, which has no sessions. */
  computer?(dir: string): Promise<void>;
}
