import type { Steps } from '@coppice/core';
import XmlBuilder from 'fast-xml-builder';
import { Parser } from 'htmlparser2';

const CHARACTERS_PER_STEP = 16 * 1024;

const builder = new XmlBuilder();

/** An element of a reply. */
export class XmlElement {
  readonly #name: string;
  readonly #children: XmlElement[] = [];
  #text = '';

  /** Absent unless the body is a whole document with this root. */
  static *parse(body: Buffer, root: string): Steps<XmlElement | undefined> {
    const document = new XmlElement('');
    const open = [document];
    const parser = new Parser(
      {
        onopentagname: (name) => open.unshift(new XmlElement(name)),
        ontext: (text) => (open[0].#text += text),
        onclosetag: () => open[1].#children.push(...open.splice(0, 1)),
      },
      { xmlMode: true },
    );
    const text = body.toString();
    // The parser is never ended, since it would then close the elements of a body that was cut short.
    for (let at = 0; at < text.length; at += CHARACTERS_PER_STEP) {
      // Before the work, since dozens of replies may arrive in one turn.
      yield;
      parser.write(text.slice(at, at + CHARACTERS_PER_STEP));
    }
    return document.all(root).at(0);
  }

  private constructor(name: string) {
    this.#name = name;
  }

  text(name: string): string | undefined {
    return this.all(name)
      .map((child) => child.#text)
      .at(0);
  }

  all(name: string): XmlElement[] {
    return this.#children.filter((child) => child.#name === name);
  }
}

export function xmlBody(document: object): Buffer {
  return Buffer.from(builder.build(document));
}
