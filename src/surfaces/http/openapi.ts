import manifest from '../../../package.json' with { type: 'json' };
import { jsonSchemaOf } from './json-schema.ts';
import { problemSchema } from './problems.ts';
import { CUSTOM_RESPONSES } from './responses.ts';
import { parametersOf, type Route, takesBody } from './routes.ts';

const PROBLEM = {
  description: 'A problem document (RFC 9457)',
  content: { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } },
};
const EVENTS = {
  schema: {
    type: 'string',
    description:
      'With Accept: text/event-stream. Events `text` with { text }, then `result` with the answer or `error` with a problem.',
  },
};

/** The documented routes that are not operations. */
const SIGN_IN_PATHS = {
  '/v1/sign-in': {
    post: {
      operationId: 'console.signIn',
      summary: 'Exchanges a key or a one-time link for a cookie.',
      tags: ['console'],
      security: [],
      requestBody: {
        required: true,
        content: {
          'application/json': {
            schema: { type: 'object', properties: { key: { type: 'string' } }, required: ['key'] },
          },
        },
      },
      responses: { 204: { description: 'The cookie is set' }, default: PROBLEM },
    },
    delete: {
      operationId: 'console.signOut',
      summary: 'Clears the cookie.',
      tags: ['console'],
      security: [],
      responses: { 204: { description: 'The cookie is cleared' }, default: PROBLEM },
    },
  },
};

export function openApiDocument(routes: readonly Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: describeRoute(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Docket', version: manifest.version, description: manifest.description },
    security: [{ key: [] }],
    paths: { ...paths, ...SIGN_IN_PATHS },
    components: {
      securitySchemes: { key: { type: 'http', scheme: 'bearer' } },
      schemas: { Problem: jsonSchemaOf(problemSchema, 'output') },
      parameters: {
        Profile: {
          name: 'Docket-Profile',
          in: 'header',
          description: 'For a service or auditor key: the profile, percent-encoded',
          schema: { type: 'string' },
        },
      },
    },
  };
}

function describeRoute(route: Route): object {
  const { name, summary, role, readOnly = false, streams, input, output } = route.operation;
  const { properties = {}, required = [], ...rest } = jsonSchemaOf(input, 'input');
  const inPath = parametersOf(route);
  const others = Object.entries(properties).filter(([field]) => !inPath.includes(field));
  const needed = required.filter((field) => !inPath.includes(field));
  const { mediaType = 'application/json', statuses = {}, ...custom } = CUSTOM_RESPONSES[name] ?? { schema: output };
  const content = {
    [mediaType]: { schema: custom.schema ? jsonSchemaOf(custom.schema, 'output') : { type: 'string' } },
    ...(streams && { 'text/event-stream': EVENTS }),
  };
  const body = {
    required: needed.length > 0,
    content: { 'application/json': { schema: { ...rest, properties: Object.fromEntries(others), required: needed } } },
  };
  return {
    operationId: name,
    summary,
    tags: [name.split('.')[0]],
    'x-least-role': role,
    'x-read-only': readOnly,
    parameters: [
      { $ref: '#/components/parameters/Profile' },
      ...inPath.map((field) => ({ name: field, in: 'path', required: true, schema: properties[field] })),
      ...(takesBody(route)
        ? []
        : others.map(([field, schema]) => ({ name: field, in: 'query', required: needed.includes(field), schema }))),
    ],
    ...(takesBody(route) && { requestBody: body }),
    responses: {
      [route.status]: { description: 'Done', content },
      ...Object.fromEntries(
        Object.entries(statuses).map(([status, description]) => [
          status,
          status === '304' ? { description } : { description, content },
        ]),
      ),
      default: PROBLEM,
    },
  };
}
