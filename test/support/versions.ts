/** 1.29 has no aggregated discovery v2, and 1.21 has no OpenAPI v3 either. */
export const OLD_VERSIONS = ['1.21.2', '1.29.4'];
