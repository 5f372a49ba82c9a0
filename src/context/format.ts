import type { Section } from './sections.ts';
import type { Candidate } from './source.ts';

/** The text that a format puts before and after a piece of content. */
export interface Frame {
  prefix: string;
  suffix: string;
}

/** The fields of a candidate that a format needs. Its texts are already redacted. */
export type Framed = Pick<Candidate, 'kind' | 'heading' | 'text' | 'language' | 'speaker' | 'group' | 'origin'>;

/** The layout of a packet's text. Every format must ensure that content cannot close its own frame or open another. */
export interface Format {
  /** The frame around the whole text. */
  packet: Frame;
  today: Frame;
  section(section: Pick<Section, 'name' | 'title' | 'preamble'>): Frame;
  /**
   * Returns an item's frame. It gets the item's neighbours in the section, because quoted messages can share a frame.
   */
  item(item: Framed, before?: Framed, after?: Framed): Frame;
  task(summary: string, isLast: boolean): Frame;
  /**
   * Returns the frames to count while an item's neighbours are unknown: the item's own frame, and the one that its
   * group shares.
   */
  estimate(item: Framed): { own: Frame; shared?: Frame };
  /** Escapes content for use inside a frame. */
  encode(content: string): string;
  /** Reverses `encode`. */
  decode(body: string): string;
}
