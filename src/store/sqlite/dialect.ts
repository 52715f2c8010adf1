import type { Dialect } from "../sql/dialect.ts";

export const sqliteDialect: Dialect = {
  list: (values) => JSON.stringify(values),
  inList: (parameter) => `IN (SELECT value FROM json_each(${parameter}))`,
  inQuery: (query) => `IN (${query})`,
  listTable: (parameter) => `json_each(${parameter})`,
  // SQLite never reorders the tables of a CROSS JOIN.
  join: (table, alias, condition) => `CROSS JOIN ${table} AS ${alias} ON ${condition}`,
  detail: (alias, field) => `${alias}.details ->> '${field}'`,
  jsonArray: "json_array",
  jsonAggregate: "json_group_array",
  // A restore advances the ids and generations itself.
  incarnation: "''",
  bytesType: "BLOB",
};
