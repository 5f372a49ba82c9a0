import { type Frame, MARKDOWN } from './markdown.ts';
import type { Section } from './sections.ts';
import type { Candidate } from './source.ts';
import type { Task } from './task.ts';
import { XML } from './xml.ts';

/** What a format needs to know of a candidate. Its texts are already redacted. */
export type Framed = Pick<Candidate, 'kind' | 'heading' | 'text' | 'language' | 'speaker' | 'group' | 'origin'>;

/** How a packet's text is laid out. In every format, no content can end its own frame or start another. */
export interface Format {
  /** What stands around the whole text. */
  packet: Frame;
  today: Frame;
  section(section: Pick<Section, 'name' | 'title' | 'preamble'>): Frame;
  /** Quoted messages can share a frame, so an item is given with its neighbours in the section. */
  item(item: Framed, before?: Framed, after?: Framed): Frame;
  task(summary: string, isLast: boolean): Frame;
  /** The frames to count for an item whose neighbours are not known yet: its own, and the one that its group shares. */
  estimate(item: Framed): { own: Frame; shared?: Frame };
  /** Gives content as it stands inside a frame. */
  encode(content: string): string;
  /** Gives back the content of a part's body. */
  decode(body: string): string;
}

export const formatOf = ({ format }: Pick<Task, 'format'>): Format => (format === 'xml' ? XML : MARKDOWN);
