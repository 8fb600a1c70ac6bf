export const processesRoutes = {};
