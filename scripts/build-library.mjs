// tsc keeps one module a file and leaves `new Worker(new URL(...))` as written, which is the form that bundlers know.
import { execSync } from 'node:child_process'
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import ts from 'typescript'

rmSync('dist', { recursive: true, force: true })
execSync('npx tsc -p tsconfig.build.json', { stdio: 'inherit' })

// tsc declares all that one file exports to another. Only what an entry leads to is published.
const { exports } = JSON.parse(readFileSync('package.json', 'utf8'))
const entries = Object.values(exports).flatMap((entry) => (entry.types ? [resolve(entry.types)] : []))
const program = ts.createProgram(entries, { noLib: true, types: [], moduleResolution: ts.ModuleResolutionKind.Bundler })
const checker = program.getTypeChecker()
const kept = new Set()

function keep(node) {
  let statement = node
  while (statement.parent && !ts.isSourceFile(statement.parent)) statement = statement.parent
  if (kept.has(statement) || !resolve(node.getSourceFile().fileName).startsWith(resolve('dist'))) return
  kept.add(statement)
  // An import is kept name by name.
  if (ts.isImportDeclaration(statement)) return
  const visit = (inner) => {
    let symbol = ts.isIdentifier(inner) || ts.isStringLiteral(inner) ? checker.getSymbolAtLocation(inner) : undefined
    for (
      ;
      symbol;
      symbol = symbol.flags & ts.SymbolFlags.Alias ? checker.getImmediateAliasedSymbol(symbol) : undefined
    ) {
      for (const declaration of symbol.declarations ?? []) {
        if (ts.isImportSpecifier(declaration) || ts.isNamespaceImport(declaration)) kept.add(declaration)
        else if (!ts.isSourceFile(declaration)) keep(declaration)
        else if (ts.isExportDeclaration(statement) && !statement.exportClause) declaration.statements.forEach(keep)
      }
    }
    ts.forEachChild(inner, visit)
  }
  visit(statement)
}

function textOf(statement) {
  const bindings = ts.isImportDeclaration(statement) && statement.importClause?.namedBindings
  if (!bindings) return kept.has(statement) && !ts.isImportDeclaration(statement) ? statement.getFullText() : ''
  if (!bindings.elements) return kept.has(bindings) ? `\n${statement.getText()}` : ''
  const names = bindings.elements.filter((name) => kept.has(name)).map((name) => name.getText())
  const clause = `${statement.importClause.isTypeOnly ? 'type ' : ''}{ ${names.join(', ')} }`
  return names.length > 0 ? `\nimport ${clause} from ${statement.moduleSpecifier.getText()};` : ''
}

for (const entry of entries) program.getSourceFile(entry).statements.forEach(keep)
for (const name of readdirSync('dist', { recursive: true }).filter((path) => path.endsWith('.d.ts'))) {
  const path = resolve('dist', name)
  const text = program.getSourceFile(path)?.statements.map(textOf).join('').trim()
  if (text) writeFileSync(path, `${text}\n${text.endsWith('export {};') ? '' : 'export {};\n'}`)
  else rmSync(path)
}
