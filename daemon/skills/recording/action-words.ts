import type { Action } from '../../contract/handoffs.ts';
import { conditionsSummary, targetSummary } from '../format/step-summary.ts';

/** For the person who has just done it. Undefined for what the page did by itself. */
export function actionInWords(action: Action): string | undefined {
  const element = 'element' in action && action.element ? targetSummary(action.element.target) : 'the page';
  switch (action.type) {
    case 'navigate':
      return action.by === 'page' ? undefined : action.by === 'back' ? 'Go back' : `Open ${action.url}`;
    case 'fill':
    case 'type':
      return `Fill ${element} with ${'value' in action ? `"${action.value}"` : 'a secret'}`;
    case 'select':
      return `Choose "${action.values.join('", "')}" in ${element}`;
    case 'check':
      return `${action.checked ? 'Check' : 'Uncheck'} ${element}`;
    case 'press':
      return `Press ${action.key}`;
    case 'dialog':
      return `${action.accept ? 'Accept' : 'Dismiss'} the dialog`;
    case 'read':
      return `Return "${action.value}"${action.name ? ` as ${action.name}` : ''}`;
    case 'wait':
      return `It has worked when the page shows "${action.text}"`;
    case 'end_rows':
      return 'That is all for each row';
    case 'rows': {
      const { work, take, by, where, columns } = action;
      const which =
        by && take
          ? `the row with the ${take} ${by}`
          : take
            ? `the ${take === 'only' ? 'one' : take} row`
            : 'each row';
      return `${work ? 'Work on' : 'Return'} ${which}${conditionsSummary(where, columns)}`;
    }
    default:
      return `${action.type.replace(/^./, (first) => first.toUpperCase())} ${element}`;
  }
}
