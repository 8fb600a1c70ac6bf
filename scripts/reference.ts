import { writeFileSync } from 'node:fs';
import { policyJsonSchema } from '../main/config/policy/json-schema';
import { referencePage } from './reference-page';

writeFileSync(new URL('../docs/policy.schema.json', import.meta.url), JSON.stringify(policyJsonSchema()));
writeFileSync(new URL('../docs/reference.md', import.meta.url), referencePage());
