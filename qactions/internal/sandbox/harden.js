// Freezes everything that a script can reach, so that no run can leave anything for the next.
(function (roots, constant) {
  "use strict";
  const { freeze, getPrototypeOf, getOwnPropertyDescriptor, defineProperty } = Object;
  const global = globalThis;

  // Only syntax or a call leads to these.
  roots.push(
    global, function* () {}, async function () {},
    getOwnPropertyDescriptor(function () { return arguments; }(), "callee").get,
    ...[
      [].values(), new Map().values(), new Set().values(), ""[Symbol.iterator](), "".matchAll(/./g),
      [].values().map(item => item), Iterator.from({ next() {} }),
    ].map(getPrototypeOf),
  );

  const reached = new Set(roots);
  const prototypes = new Set();
  const reach = value => { if (Object(value) === value) reached.add(value); };
  for (const object of reached) {
    reach(getPrototypeOf(object));
    for (const key of Reflect.ownKeys(object)) {
      const { value, get, set } = getOwnPropertyDescriptor(object, key);
      reach(value);
      reach(get);
      reach(set);
      if (key === "prototype" && value) prototypes.add(value);
    }
  }

  // A frozen property also forbids assigning that name on whatever inherits it, as in this.name = "MyError".
  // An accessor can let that through.
  function letOverride(home, key) {
    const { value, writable, configurable } = getOwnPropertyDescriptor(home, key) ?? {};
    if (!writable || !configurable) return;
    const { set } = {
      set(value) {
        if (this === home) throw new TypeError(`Cannot assign to '${String(key)}': built-in objects are read-only`);
        defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      },
    };
    defineProperty(home, key, { get: freeze(constant(value)), set: freeze(set) });
  }

  // Little inherits from the primitives' prototypes, and goja's quick regular expressions need theirs as it is.
  const fixed = [String, Number, Boolean, Symbol, BigInt, RegExp].map(type => type.prototype);
  for (const home of [global, ...prototypes]) {
    for (const key of fixed.includes(home) ? ["constructor", "toString", "valueOf"] : Reflect.ownKeys(home)) letOverride(home, key);
  }
  reached.forEach(object => freeze(object));
})
