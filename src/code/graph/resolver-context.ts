import type { Span } from '../languages/language.ts';
import type { CodeFile, Entity } from './code-file.ts';
import type { NameUsage } from './expressions.ts';
import type { Finder } from './finder.ts';
import type { Resolution } from './resolution.ts';

/**
 * The methods that the four parts of `Resolver` may call on each other. The parts are mutually recursive, and this
 * interface avoids an import cycle. Each method is described in the class that implements it.
 */
export interface ResolverContext {
  readonly finder: Finder;
  readonly scopes: {
    lookUp(code: CodeFile, name: string, offset: number): Promise<Resolution>;
  };
  readonly modules: {
    importedInto(code: CodeFile, scope: number, name: string): Promise<Resolution | undefined>;
    throughWildcards(code: CodeFile, scope: number, name: string): Promise<Resolution | undefined>;
    inFiles(paths: readonly string[], name: string, from: CodeFile): Promise<Resolution | undefined>;
    inScope(code: CodeFile, scope: number, name: string): Promise<Resolution | undefined>;
    rootNamed(code: CodeFile, name: string, offset: number): Resolution | undefined;
    packageNamed(code: CodeFile, name: string): Resolution | undefined;
  };
  readonly members: {
    of(receiver: Resolution, name: string, from: CodeFile): Promise<Resolution>;
    withoutReceiver(code: CodeFile, scope: number, name: string, usage?: NameUsage): Promise<Resolution | undefined>;
    selfIn(code: CodeFile, scope: number): Promise<Resolution>;
    ownerOf(member: Entity): Promise<Resolution>;
    basesOf(type: Entity): Promise<Resolution[]>;
  };
  readonly values: {
    of(resolution: Resolution): Promise<Resolution>;
    ofType(code: CodeFile, span: Span): Promise<Resolution>;
  };
  once(
    subject: object,
    key: string | number,
    compute: () => Promise<Resolution | undefined>,
  ): Promise<Resolution | undefined>;
  resolveAt(code: CodeFile, token: number): Promise<Resolution>;
}
