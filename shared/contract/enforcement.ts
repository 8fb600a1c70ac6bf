export const enforcementRoutes = {};
