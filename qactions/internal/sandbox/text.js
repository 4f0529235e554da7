// TextEncoder and TextDecoder, as in browsers.
(function (native) {
  "use strict";

  class TextEncoder {
    get encoding() { return "utf-8"; }
    encode(text = "") { return native.encode(String(text)); }
  }

  function bytesOf(input) {
    if (input instanceof ArrayBuffer) return new Uint8Array(input);
    if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
    throw new TypeError("expected a Uint8Array or an ArrayBuffer to decode");
  }

  class TextDecoder {
    #encoding;
    #fatal;
    #ignoreBOM;
    #rest = new Uint8Array(); // of a character that a stream's last part has cut
    #begun = false;

    constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
      [this.#encoding, this.#fatal, this.#ignoreBOM] = [native.encodingOf(String(label)), Boolean(fatal), Boolean(ignoreBOM)];
    }

    get encoding() { return this.#encoding; }
    get fatal() { return this.#fatal; }
    get ignoreBOM() { return this.#ignoreBOM; }

    decode(input = new Uint8Array(), { stream = false } = {}) {
      const part = bytesOf(input), bytes = new Uint8Array(this.#rest.length + part.length), begun = this.#begun;
      bytes.set(this.#rest);
      bytes.set(part, this.#rest.length);
      [this.#rest, this.#begun] = [new Uint8Array(), false]; // a failure ends the stream
      const [text, used] = native.decode(this.#encoding, bytes, !stream, this.#fatal);
      if (stream) [this.#rest, this.#begun] = [bytes.slice(used), begun || used > 0];
      return !begun && !this.#ignoreBOM && text.startsWith("\uFEFF") ? text.slice(1) : text;
    }
  }

  for (const [name, value] of Object.entries({ TextEncoder, TextDecoder })) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
})
