// Makes request bodies from the JSON Schemas of the routes.

/** Returns the smallest value that satisfies a schema. `usual` has the strings to use for some fields. */
export function smallest(schema, usual = {}, name = '') {
  const { type, required = [], properties, items, ...rest } = (schema.anyOf ?? schema.oneOf ?? [schema])[0];
  if (rest.anyOf ?? rest.oneOf) return smallest(rest, usual, name);
  if (type === 'array') return [smallest(items, usual)];
  if (type !== 'object') return rest.const ?? rest.enum?.[0] ?? (type === 'string' ? (usual[name] ?? 'tea') : 1);
  const fields = properties?.summary ? ['summary'] : required;
  return Object.fromEntries(fields.map((field) => [field, smallest(properties[field], usual, field)]));
}

const HOLE = '<hole>';

function* holesIn(schema, usual, path) {
  const choices = schema.anyOf ?? schema.oneOf;
  for (const choice of choices ?? []) yield* holesIn(choice, usual, path);
  if (choices || schema.enum || 'const' in schema) return;
  const { type = 'any', items, properties } = schema;
  yield { path, type: type === 'object' && !properties ? 'record' : type, schema, value: HOLE };
  for (const hole of items ? holesIn(items, usual, `${path}[]`) : []) yield { ...hole, value: [hole.value] };
  for (const [field, inner] of Object.entries(properties ?? {}))
    for (const hole of holesIn(inner, usual, `${path}.${field}`))
      yield { ...hole, value: { ...smallest(schema, usual), [field]: hole.value } };
}

/** Yields each field of each route's body. `bodyWith` returns a small valid body with the given JSON in that field. */
export function* placesInBodies({ paths }, usual = {}) {
  for (const [route, methods] of Object.entries(paths)) {
    for (const [method, { requestBody }] of Object.entries(methods)) {
      const schema = requestBody?.content['application/json'].schema;
      for (const { value, ...place } of schema ? holesIn(schema, usual, '') : []) {
        const [before, after] = JSON.stringify(value).split(`"${HOLE}"`);
        yield { ...place, method: method.toUpperCase(), route, bodyWith: (json) => before + json + after };
      }
    }
  }
}

export const listOf = (json, count) => `[${`${json},`.repeat(count - 1)}${json}]`;

export const recordOf = (json, count) => `{${Array.from({ length: count }, (_, at) => `"k${at}":${json}`)}}`;
