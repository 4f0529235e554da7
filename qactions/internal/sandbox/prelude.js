// Adds the globals that scripts have beyond the language's own, and returns the helpers that Go calls.
(function (native) {
  "use strict";
  const { parse, stringify, rawJSON, isRawJSON } = JSON;
  const hidden = (object, name, value) => Object.defineProperty(object, name, { value, writable: true, configurable: true });
  const { log, md5, sha1, sha256, sha512, hmac } = native;

  delete globalThis.GoError;
  hidden(globalThis, "XML", { parse: native.parseXML });
  hidden(globalThis, "HTML", { parse: native.parseHTML });
  hidden(globalThis, "Prometheus", { parse: native.parseMetrics });
  hidden(globalThis, "CSV", { parse: native.parseCSV });
  hidden(globalThis, "console", { log, info: log, warn: log, error: log, debug: log });
  hidden(globalThis, "crypto", { md5, sha1, sha256, sha512, hmac });
  hidden(globalThis, "atob", native.atob);
  hidden(globalThis, "btoa", native.btoa);
  Object.defineProperty(globalThis, "globalThis", { get: native.global });
  JSON.parse = native.parseJSON;

  // A BigInt is written as its digits. A replacer still sees the BigInt itself, and may return one.
  const seeingBigInts = replacer => function (key, value) {
    const result = replacer.call(this, key, isRawJSON(value) && typeof this[key] === "bigint" ? this[key] : value);
    return typeof result === "bigint" ? result.toJSON() : result;
  };
  hidden(BigInt.prototype, "toJSON", function toJSON() { return rawJSON(this.toString()); });
  JSON.stringify = (value, replacer, space) =>
    stringify(value, typeof replacer === "function" ? seeingBigInts(replacer) : replacer, space);

  function revive(holder, key, reviver) {
    const value = holder[key];
    if (typeof value === "object" && value !== null) {
      for (const name of Array.isArray(value) ? Array.from(value.keys(), String) : Object.keys(value)) {
        const revived = revive(value, name, reviver);
        if (revived === undefined) Reflect.deleteProperty(value, name);
        else Reflect.defineProperty(value, name, { value: revived, writable: true, enumerable: true, configurable: true });
      }
    }
    return reviver.call(holder, key, value);
  }

  function show(value) {
    if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
    try {
      return stringify(value) ?? String(value);
    } catch {
      return String(value);
    }
  }

  // State keeps a BigInt a BigInt, and refuses what JSON would silently empty.
  const bigTag = "\0bigint";
  const packOne = seeingBigInts((key, value) => {
    if (typeof value === "function" || value instanceof Map || value instanceof Set) {
      throw new TypeError("protocol.state keeps what JSON can hold, not a function, Map or Set");
    }
    return typeof value === "bigint" ? { [bigTag]: value.toString() } : value;
  });
  const unpackOne = (key, value) => (value?.[bigTag] === undefined ? value : BigInt(value[bigTag]));

  return {
    revive: (value, reviver) => revive({ "": value }, "", reviver),
    show: (...values) => values.map(show).join(" "),
    pack: value => stringify(value, packOne) ?? "",
    unpack: text => parse(text, text.includes("\\u0000bigint") ? unpackOne : undefined),
  };
})
