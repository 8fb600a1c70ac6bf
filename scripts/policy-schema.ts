import { writeFileSync } from 'node:fs';
import { policyJsonSchema } from '../main/policy/json-schema';

writeFileSync(new URL('../docs/policy.schema.json', import.meta.url), JSON.stringify(policyJsonSchema()));
