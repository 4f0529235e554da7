// URLSearchParams, as in browsers.
(function (native) {
  "use strict";
  const percent = character => "%" + character.charCodeAt(0).toString(16).toUpperCase();
  const encode = text => encodeURIComponent(text).replace(/[!'()~]/g, percent).replaceAll("%20", "+");

  function parse(query) {
    return query.replace(/^\?/, "").split("&").filter(Boolean).map(pair => {
      const [name, ...value] = pair.split("=");
      return [native.decode(name), native.decode(value.join("="))];
    });
  }

  const matching = (name, value) => pair => pair[0] === String(name) && (value === undefined || pair[1] === String(value));

  class URLSearchParams {
    #pairs = [];

    constructor(init = "") {
      if (typeof init !== "object" || init === null) {
        this.#pairs = parse(String(init));
        return;
      }
      for (const pair of Symbol.iterator in init ? init : Object.entries(init)) {
        if (pair.length !== 2) throw new TypeError("expected pairs of a name and a value");
        this.append(pair[0], pair[1]);
      }
    }

    get size() { return this.#pairs.length; }
    append(name, value) { this.#pairs.push([String(name), String(value)]); }
    delete(name, value) { this.#pairs = this.#pairs.filter(pair => !matching(name, value)(pair)); }
    get(name) { return this.#pairs.find(matching(name))?.[1] ?? null; }
    getAll(name) { return this.#pairs.filter(matching(name)).map(pair => pair[1]); }
    has(name, value) { return this.#pairs.some(matching(name, value)); }

    set(name, value) {
      const first = this.#pairs.findIndex(matching(name));
      this.delete(name);
      this.#pairs.splice(first < 0 ? this.size : first, 0, [String(name), String(value)]);
    }

    sort() { this.#pairs.sort(([a], [b]) => (a > b) - (a < b)); }
    forEach(visit, self) { this.#pairs.forEach(([name, value]) => visit.call(self, value, name, this)); }
    keys() { return this.#pairs.map(pair => pair[0]).values(); }
    values() { return this.#pairs.map(pair => pair[1]).values(); }
    entries() { return this.#pairs.map(pair => [...pair]).values(); }
    [Symbol.iterator]() { return this.entries(); }
    toString() { return this.#pairs.map(pair => pair.map(encode).join("=")).join("&"); }
  }

  Object.defineProperty(globalThis, "URLSearchParams", { value: URLSearchParams, writable: true, configurable: true });
})
