import "three";
export const BOTH = 2;
export nine(): int { return (3).thrice(); }
