import { z } from 'zod';

// Before any schema is built: zod otherwise tries `new Function`, which the page's security policy reports.
z.config({ jitless: true });
