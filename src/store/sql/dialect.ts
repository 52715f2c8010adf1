/**
 * The fragments of SQL that SQLite and Postgres spell differently. Everything else in a query is common to both.
 * A `parameter` is a placeholder, such as `?` or `:ids`, whose value was made by `list`.
 */
export interface Dialect {
  /** Makes an array into the value of one parameter, so that a statement is the same for lists of any length. */
  list(values: readonly (string | number)[]): unknown;
  /** Follows an expression, and tests whether it is in a list. */
  inList(parameter: string): string;
  /** Follows an expression, and tests whether a subquery gives it. The subquery is run once, before the look-ups. */
  inQuery(query: string): string;
  /** A table that has a row for each string of a list, in the column `value`. */
  listTable(parameter: string): string;
  /** An inner join that the planner may not reorder: each row so far looks up its partners in `table`. */
  join(table: string, alias: string, condition: string): string;
  /** A field of the details of the body that has this alias. */
  detail(alias: string, field: "speaker" | "kind"): string;
  /** The function that makes a JSON array of its arguments. */
  readonly jsonArray: string;
  /** The aggregate that makes a JSON array of its rows. For no rows, it gives an empty array or null. */
  readonly jsonAggregate: string;
  /** Text that changes whenever the store may have gone back in time, after which its ids are given out again. */
  readonly incarnation: string;
  /** The type of a string of bytes. */
  readonly bytesType: string;
}

/** SQLite answers at once, and Postgres later. */
export type Awaitable<T> = T | Promise<T>;
