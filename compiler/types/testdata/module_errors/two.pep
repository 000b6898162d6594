export const BOTH = 2;
