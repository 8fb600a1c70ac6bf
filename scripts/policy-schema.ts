import { writeFileSync } from 'node:fs';
import { policyJsonSchema } from '../main/config/policy/json-schema';

writeFileSync(new URL('../docs/policy.schema.json', import.meta.url), JSON.stringify(policyJsonSchema()));
