import type { z } from 'zod';
import { HandoffDetail, HandoffPage, HandoffQuery } from '../handoffs.ts';
import { Pointed, Pointing, Teaching } from '../teaching.ts';
import { sessionRoute } from './route.ts';

export const handoffRoutes = {
  list: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/handoffs',
    needs: 'ps',
    summary: 'List the periods in which a person had control, newest first',
    query: HandoffQuery,
    returns: HandoffPage,
  }),
  get: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/handoffs/:id',
    needs: 'ps',
    summary: 'Read what the person did in a hand-off',
    // The schema leaves each action's fields open, and the type lists them.
    returns: HandoffDetail as z.ZodType as z.ZodType<HandoffDetail, HandoffDetail>,
  }),
  teaching: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/teaching',
    needs: 'ct',
    summary: 'What the person in control has done so far',
    returns: Teaching,
  }),
  point: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/teaching/point',
    needs: 'ct',
    summary: 'Describe what is at a point of the window, or record what it means; the page gets no input',
    body: Pointing,
    returns: Pointed,
  }),
  endRows: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/teaching/end-rows',
    needs: 'ct',
    summary: 'End what is done to each row',
    returns: Teaching,
  }),
  undo: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/teaching/undo',
    needs: 'ct',
    summary: 'Take back what was just pointed out',
    returns: Teaching,
  }),
};
