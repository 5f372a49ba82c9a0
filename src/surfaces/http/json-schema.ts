import * as z from 'zod';

export interface ObjectSchema {
  properties?: Record<string, { type?: string; description?: string }>;
  required?: string[];
}

/** A Date cannot come over HTTP, so a time is only ever a string. */
export function jsonSchemaOf(schema: z.ZodType, io: 'input' | 'output'): ObjectSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def.type === 'date') Object.assign(jsonSchema, { type: 'string', format: 'date-time' });
      // Later releases may add fields to an answer.
      if (io === 'output' && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      // Unicode properties mean something else, or nothing, to the regular expressions of other languages.
      if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
    },
  });
  return converted as ObjectSchema;
}
