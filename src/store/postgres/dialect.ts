import type { Dialect } from "../sql/dialect.ts";
import { encode } from "./parameters.ts";

export const postgresDialect: Dialect = {
  // The driver calls `toPostgres`. A bare array would be taken for several parameters.
  list: (values) => ({ toPostgres: () => values.map(encode) }),
  inList: (parameter) => `= ANY(${parameter})`,
  inQuery: (query) => `= ANY(ARRAY(${query}))`,
  listTable: (parameter) => `unnest(CAST(${parameter} AS text[])) AS value`,
  // OFFSET stops the planner from flattening the subquery and choosing another order.
  join: (table, alias, condition) =>
    `CROSS JOIN LATERAL (SELECT * FROM ${table} AS ${alias} WHERE ${condition} OFFSET 0) AS ${alias}`,
  // `addBody` copies these fields into columns of their own.
  detail: (alias, field) => `${alias}.${field}`,
  jsonArray: "json_build_array",
  jsonAggregate: "json_agg",
  // A failover changes the server's start time, and a restore changes the tables' files.
  incarnation: "concat(extract(epoch FROM pg_postmaster_start_time()), ' ', pg_relation_filepath('scopes'))",
  bytesType: "bytea",
};
