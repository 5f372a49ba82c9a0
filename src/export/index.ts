export { EXPORT_OPERATIONS, type ExportApi, exportApi } from './operations.ts';
export { writeExport } from './write-folder.ts';
