// goja has no locales. It would pass over one, or its options, in silence, and take a number's for a radix.
(function () {
  "use strict";

  function refuseLocales(home, name, advice, harmless = () => false) {
    const plain = home[name], first = name === "localeCompare" ? 1 : 0;
    const { [name]: value } = {
      [name](...args) {
        const [locale, options] = args.slice(first);
        if (options !== undefined || (locale !== undefined && !harmless(locale))) {
          throw new TypeError(`${name} does not support a locale or options, since scripts have no Intl: ${advice}`);
        }
        return plain.apply(this, args.slice(0, first));
      },
    };
    Object.defineProperty(home, name, { value, writable: true, configurable: true });
  }

  const english = locale => /^en(-[a-z]{2})?$/i.test(locale);
  for (const type of [Number, BigInt]) refuseLocales(type.prototype, "toLocaleString", "use toFixed or toString");
  for (const type of [Array, Object.getPrototypeOf(Uint8Array)]) refuseLocales(type.prototype, "toLocaleString", "use join");
  for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
    refuseLocales(Date.prototype, name, "use toISOString, or getHours and its like");
  }
  refuseLocales(String.prototype, "toLocaleLowerCase", "use toLowerCase", english);
  refuseLocales(String.prototype, "toLocaleUpperCase", "use toUpperCase", english);
  refuseLocales(String.prototype, "localeCompare", "leave them out, or compare numbers as numbers", english);
})
