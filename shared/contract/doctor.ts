export const doctorRoutes = {};
