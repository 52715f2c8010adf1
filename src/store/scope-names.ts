/** Scopes by their exact names, and by how their names begin. The prefix "" is the whole store. */
export interface ScopeNames {
  scopes: string[];
  prefixes: string[];
}
