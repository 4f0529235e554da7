// Lays out a body for reading. It only moves white space, so digits, repeated keys and a cut end all stay as they came.

export type Token = [kind: "key" | "text" | "number" | "mark" | "note" | "plain", text: string];

export interface Line {
  depth: number;
  tokens: Token[];
}

const maxDepth = 40;

export const lineText = ({ depth, tokens }: Line) => "  ".repeat(depth) + tokens.map(([, text]) => text).join("");

export const plainLines = (body: string): Line[] =>
  body
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .map((text) => ({ depth: 0, tokens: [["plain", text]] }));

/** Devices mislabel their replies, so the first character decides. */
export function prettyLines(body: string): Line[] {
  if (/^\s*(\{\s*["}]|\[\s*[[\]{"\d-])/.test(body)) return jsonLines(body);
  return /^\s*</.test(body) ? markupLines(body) : plainLines(body);
}

class Page {
  lines: Line[] = [];
  depth = 0;

  start() {
    this.lines.push({ depth: Math.max(0, Math.min(this.depth, maxDepth)), tokens: [] });
  }

  add(...tokens: Token[]) {
    const line = this.lines.at(-1);
    for (const token of tokens) line?.tokens.push(token);
  }
}

function jsonLines(body: string): Line[] {
  const page = new Page();
  const tokens = body.match(/"(?:[^"\\]|\\.)*"?|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+(?: +[^\s{}[\],:"]+)*/g) ?? [];
  let broken = true;
  tokens.forEach((token, i) => {
    const [opens, closes] = [token === "{" || token === "[", token === "}" || token === "]"];
    if (closes) page.depth--;
    if (broken || closes) page.start();
    if (token.startsWith('"')) page.add([tokens[i + 1] === ":" ? "key" : "text", token]);
    else if (/^[{}[\],:]/.test(token)) page.add(["mark", token === ":" ? ": " : token.replace(/\s/g, "")]);
    else page.add(["number", token]);
    if (opens) page.depth++;
    broken = opens || token === ",";
  });
  return page.lines;
}

function markupLines(body: string): Line[] {
  const page = new Page();
  const pieces = body.match(/<!--[^]*?(?:-->|$)|<!\[CDATA\[[^]*?(?:\]\]>|$)|<(?:"[^"]*"|'[^']*'|[^>"'])*>?|[^<]+/g) ?? [];
  let inLeaf = false; // an element has just opened, and has held nothing but text
  for (const piece of pieces.filter((piece) => piece.trim())) {
    if (!piece.startsWith("<") || piece.startsWith("<![")) {
      if (!inLeaf) page.start();
      page.add(["plain", inLeaf ? piece : piece.trim()]);
      continue;
    }
    const [closes, opens] = [piece.startsWith("</"), !/^<[/!?]|\/>$/.test(piece)];
    if (closes) page.depth--;
    if (!(closes && inLeaf)) page.start();
    page.add(...(/^<[!?]/.test(piece) ? [["note", piece] as Token] : tagTokens(piece)));
    if (opens) page.depth++;
    inLeaf = opens;
  }
  return page.lines;
}

const tagTokens = (tag: string) => tag.split(/("[^"]*"|'[^']*')/).map((part, i): Token => [i % 2 ? "text" : "key", part]);
