import type { Format } from './format.ts';
import { MARKDOWN } from './markdown.ts';
import type { Task } from './task.ts';
import { XML } from './xml.ts';

export const formatOf = ({ format }: Pick<Task, 'format'>): Format => (format === 'xml' ? XML : MARKDOWN);
