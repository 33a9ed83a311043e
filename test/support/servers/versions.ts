/** 1.29 has no aggregated discovery v2, and 1.21 has no OpenAPI v3 either. */
export const OLD_VERSIONS = ['1.21.2', '1.29.4'];

/** The bundled releases that are compared with their real servers. KUBE_TRIAGE_RELEASES names others. */
export const TESTED_RELEASES = process.env.KUBE_TRIAGE_RELEASES?.split(',') ?? ['1.25.3', '1.29.4', '1.34.3'];
