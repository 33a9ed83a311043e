const API = 'Get "https://10.43.0.1:443/api/v1/namespaces/shop/pods?limit=500"';
const BACKUP = 'system:serviceaccount:ops:backup';

export const REFUSAL = `secrets is forbidden: User "${BACKUP}" cannot list resource "secrets" in API group "" in the namespace "shop"`;
export const UNREACHABLE = `${API}: dial tcp 10.43.0.1:443: connect: connection refused`;
export const FINALIZERS = `pods "nightly-0" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on: , <nil>`;
export const CONFLICT = `Operation cannot be fulfilled on backups.example.com "nightly": the object has been modified; please apply your changes to the latest version and try again`;
