import { XMLBuilder, XMLParser } from 'fast-xml-parser';

// Keys are text: `007` is no number, and a space at the end counts.
const parser = new XMLParser({
  parseTagValue: false,
  trimValues: false,
  htmlEntities: true,
  ignoreDeclaration: true,
  // Spelling out each element's path, for callbacks that we do not give, takes a sixth of the time.
  jPath: false,
});
const builder = new XMLBuilder();

/** An element of a reply. */
export class XmlElement {
  readonly #children: Readonly<Record<string, unknown>>;

  /** Absent unless the body is a whole document with this root. */
  static parse(body: Buffer, root: string): XmlElement | undefined {
    const text = body.toString().trim();
    if (!text.endsWith(`</${root}>`) && !text.endsWith('/>')) return undefined;
    try {
      return new XmlElement(parser.parse(text)).all(root).at(0);
    } catch {
      return undefined;
    }
  }

  private constructor(parsed: unknown) {
    this.#children = typeof parsed === 'object' ? { ...parsed } : {};
  }

  text(name: string): string | undefined {
    const child = this.#children[name];
    return typeof child === 'string' ? child : undefined;
  }

  all(name: string): XmlElement[] {
    return [this.#children[name] ?? []].flat().map((child) => new XmlElement(child));
  }
}

export function xmlBody(document: object): Buffer {
  return Buffer.from(builder.build(document));
}
