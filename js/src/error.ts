import type { Position } from "./types.js";

/** A fault in the program, in how the package was called, or in the compiler; or something else, such as a missing import. */
export type ErrorKind = "input" | "usage" | "internal" | "other";

/** @internal An error in a form that can cross from WebAssembly, and from a worker. */
export interface Failure extends Position {
  kind: ErrorKind;
  text: string;
  message: string;
  func: string;
  lineText: string;
  pass: string;
}

/** Why an operation failed. Its `message` is what the command line would print. */
export class SinterError extends Error implements Position {
  override readonly name = "SinterError";
  readonly kind: ErrorKind;
  readonly file: string;
  readonly offset: number;
  readonly line: number;
  readonly column: number;
  /** What is wrong, without the position and the offending line. */
  readonly reason: string;
  /** The enclosing function, if any. */
  readonly func: string;
  /** The text of the offending line. */
  readonly lineText: string;
  /** The pass at fault, for an internal error. */
  readonly pass: string;

  /** @internal */
  static of(failure: Failure): SinterError {
    return new SinterError(failure);
  }

  private constructor(failure: Failure) {
    super(failure.text);
    this.kind = failure.kind;
    this.file = failure.file;
    this.offset = failure.offset;
    this.line = failure.line;
    this.column = failure.column;
    this.reason = failure.message;
    this.func = failure.func;
    this.lineText = failure.lineText;
    this.pass = failure.pass;
  }
}

/** @internal An error with no position. */
export function fail(kind: ErrorKind, text: string): SinterError {
  const nowhere = { file: "", offset: -1, line: 0, column: 0, func: "", lineText: "", pass: "" };
  return SinterError.of({ ...nowhere, kind, text, message: text });
}

/** @internal */
export function failureOf(thrown: unknown): Failure {
  const error = thrown instanceof SinterError ? thrown : fail("internal", String(thrown));
  return { ...error, text: error.message, message: error.reason };
}
