// Values, and their bits as the interpreter takes and gives them.

import type { Argument, Value, ValueType } from "./types.js";

const scratch = new DataView(new ArrayBuffer(8));
const widths: Partial<Record<ValueType, number>> = { i32: 32, i64: 64, v128: 128 };
const namedFloats = new Map([
  ["inf", Infinity],
  ["+inf", Infinity],
  ["-inf", -Infinity],
  ["nan", NaN],
]);

/** @internal Returns the value that an argument stands for, or undefined if it has none of that type. */
export function parseValue(type: ValueType, argument: Argument): Value | undefined {
  const text = String(argument).trim().toLowerCase();
  const width = widths[type];
  if (width) {
    const [, sign, digits] = /^([-+]?)(\d+|0x[\da-f]+)$/.exec(text) ?? [];
    if (!digits || (typeof argument === "number" && !Number.isSafeInteger(argument))) return undefined;
    const n = sign === "-" ? -BigInt(digits) : BigInt(digits);
    const bits = BigInt.asUintN(width, n);
    return n === bits || n === BigInt.asIntN(width, n) ? fromBits(type, bits) : undefined;
  }
  if (type !== "f32" && type !== "f64") return text === "null" ? null : undefined;
  if (typeof argument === "number") return argument;
  return namedFloats.get(text) ?? (text === "" || Number.isNaN(Number(text)) ? undefined : Number(text));
}

/** @internal */
export function toBits(type: ValueType, value: Value): bigint {
  if (value === null || typeof value === "string") return 0n;
  if (type === "f32") scratch.setFloat32(0, Number(value));
  else if (type === "f64") scratch.setFloat64(0, Number(value));
  else return BigInt.asUintN(widths[type] ?? 64, BigInt(value));
  return type === "f32" ? BigInt(scratch.getUint32(0)) : scratch.getBigUint64(0);
}

/** @internal */
export function fromBits(type: ValueType, bits: bigint): Value {
  scratch.setBigUint64(0, bits, true);
  switch (type) {
    case "i32":
      return scratch.getInt32(0, true);
    case "i64":
      return scratch.getBigInt64(0, true);
    case "f32":
      return scratch.getFloat32(0, true);
    case "f64":
      return scratch.getFloat64(0, true);
    case "v128":
      return bits;
    default:
      return bits === 0n ? null : type;
  }
}

/** Writes a value as the command line does, so that it reads back as an argument. */
export function formatValue(type: ValueType, value: Value): string {
  if (type === "v128") return `0x${toBits(type, value).toString(16).padStart(32, "0")}`;
  if (typeof value !== "number") return String(value);
  if (Object.is(value, -0)) return "-0";
  for (let digits = 1; type === "f32" && digits < 10 && Number.isFinite(value); digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(value).replace("Infinity", "inf");
}
