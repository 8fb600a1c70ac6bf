export const reapRoutes = {};
