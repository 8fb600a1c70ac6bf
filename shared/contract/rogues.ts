export const roguesRoutes = {};
