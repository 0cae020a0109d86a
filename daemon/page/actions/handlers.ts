import type { PageActionName, PageInput, PageResult } from '../../contract/page.ts';
import type { Operation } from '../operation.ts';

/** What a reading action saw. An action that changes the page returns nothing, and is reported on. */
export type Outcome = Pick<PageResult, 'text'> & Partial<PageResult>;

export type Handlers<Names extends PageActionName, Result = void> = {
  [Name in Names]: (operation: Operation, input: PageInput<Name>) => Promise<Result>;
};
