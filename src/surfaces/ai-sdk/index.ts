export { type DocketMiddleware, type DocketMiddlewareOptions, docketMiddleware } from './middleware.ts';
export { docketTools } from './tools.ts';
