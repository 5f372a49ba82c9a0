export { EXPORT_OPERATIONS, type ExportApi, type ExportPlan, exportApi } from './operations.ts';
export { writeExport } from './write-folder.ts';
