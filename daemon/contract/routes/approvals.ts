import { z } from 'zod';
import { Approval, Decision } from '../changes.ts';
import { computerRoute } from './route.ts';

export const approvalRoutes = {
  list: computerRoute({
    method: 'GET',
    path: '/v1/approvals',
    needs: 'ct',
    summary: 'List what waits for a person: held requests, drafts to activate and batches',
    returns: z.object({ approvals: z.array(Approval) }),
    anyState: true,
  }),
  picture: computerRoute({
    method: 'GET',
    path: '/v1/approvals/:id/picture',
    needs: 'ct',
    summary: 'The page as it was when its request was held',
    produces: 'image/jpeg',
  }),
  decide: computerRoute({
    method: 'POST',
    path: '/v1/approvals/:id',
    needs: 'ct',
    summary: 'Allow it once, allow its kind, or refuse it',
    body: z.strictObject({ decision: Decision }),
  }),
};
