import { isInteger, parse } from "lossless-json";

/** Parses JSON, and gives a bigint for an integer that a number would round. */
export function parseJSON(text: string): unknown {
  // The browser's parser is several times faster, and exact for every integer of up to 15 digits.
  return /[:,[]\s*-?\d{16}/.test(text) ? parse(text, null, exactly) : JSON.parse(text);
}

function exactly(digits: string): number | bigint {
  const number = Number(digits);
  return isInteger(digits) && !Number.isSafeInteger(number) ? BigInt(digits) : number;
}
