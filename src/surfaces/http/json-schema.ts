import * as z from 'zod';

export interface ObjectSchema {
  properties?: Record<string, { type?: string; description?: string }>;
  required?: string[];
}

/** Converts a Zod schema to JSON Schema. Dates become strings, because JSON has no date type. */
export function jsonSchemaOf(schema: z.ZodType, io: 'input' | 'output'): ObjectSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def.type === 'date') Object.assign(jsonSchema, { type: 'string', format: 'date-time' });
      // Output schemas allow unknown fields, because later releases may add some.
      if (io === 'output' && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      // Patterns with Unicode properties are dropped, because other languages' regular expressions treat them
      // differently or reject them.
      if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
    },
  });
  return converted as ObjectSchema;
}
