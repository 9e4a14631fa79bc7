//! Finds the functions that look like entry points, for a tool that lets its user choose one.
//!
//! HLSL marks none, so this goes by attributes and semantics. It reads only the syntax tree, which
//! lets an editor keep its list while a function's body has errors.

use dxbc_ir::Stage;
use dxbc_ir::diagnostic::Diagnostic;

use crate::arena::List;
use crate::ast::{Ast, Attribute, Function, Name, StmtId, StmtKind, TypeSpec, TypeSpecKind};
use crate::keyword::Modifiers;
use crate::symbol::Symbols;
use crate::{Map, Options, Source, Translator};

/// The attribute that each stage needs. A hull shader has a `domain` too, so it comes first.
const ATTRIBUTES: [(&str, Stage); 4] = [
    ("numthreads", Stage::Compute),
    ("maxvertexcount", Stage::Geometry),
    ("patchconstantfunc", Stage::Hull),
    ("domain", Stage::Domain),
];

/// A function that looks like an entry point.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its name as [`Options::entry`] takes it, such as `sky::main`.
    pub name: String,
    /// The stage that its attributes or the semantics of its outputs call for, if they say.
    pub stage: Option<Stage>,
}

impl Translator {
    /// Lists the functions that have a stage's attribute or an output with a semantic, that have no
    /// output but an input with a semantic, or that are called `main`. The source need only parse.
    ///
    /// ```
    /// use dxbc_ir::Stage;
    /// use hlsl_front::{Options, Source, Translator};
    ///
    /// let text = "float grey() { return 0.5; }  float4 shade() : SV_Target { return grey(); }";
    /// let (source, options) = (Source::new("grey.hlsl", text), Options::new("vs_5_0".parse()?));
    /// let found = Translator::default().candidates(source, &options, &mut Vec::new()).unwrap();
    /// assert_eq!((found.len(), &*found[0].name, found[0].stage), (1, "shade", Some(Stage::Pixel)));
    /// # Ok::<(), dxbc_ir::hlsl::UnknownProfile>(())
    /// ```
    pub fn candidates(
        &mut self,
        source: Source<'_>,
        options: &Options<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Vec<Candidate>> {
        let parsed = self.parse_source(source, options);
        if !self.report.finish(&self.sources, diagnostics) || parsed.is_err() {
            return None;
        }
        let Self { ast, symbols, .. } = self;
        let mut survey = Survey { ast, symbols, types: Map::default(), found: Map::default() };
        survey.declarations(ast.top_level, &mut Vec::new());
        Some(survey.found.into_iter().map(|(name, stage)| Candidate { name, stage }).collect())
    }
}

bitflags::bitflags! {
    /// What the semantics in a type or a signature say.
    #[derive(Clone, Copy, Default)]
    struct Semantics: u8 {
        const ANY = 1;
        const POSITION = 2;
        const TARGET = 4;
        const TESSELLATION_FACTOR = 8;
    }
}

struct Survey<'a> {
    ast: &'a Ast,
    symbols: &'a Symbols,
    /// Of structs and typedefs, by the last part of their names.
    types: Map<&'a str, Semantics>,
    /// Of several overloads the last counts, as when one is compiled.
    found: Map<String, Option<Stage>>,
}

impl<'a> Survey<'a> {
    fn declarations(&mut self, list: List<StmtId>, namespaces: &mut Vec<&'a str>) {
        let ast = self.ast;
        for statement in ast.stmt_lists[list].iter().map(|&id| &ast.stmts[id]) {
            match statement.kind {
                StmtKind::Namespace(name, members) => {
                    namespaces.push(self.text(name));
                    self.declarations(members, namespaces);
                    namespaces.pop();
                }
                StmtKind::Buffer { members, .. } => self.declarations(members, namespaces),
                StmtKind::Variables(ty, _) => _ = self.of_type(&ast.types[ty]),
                StmtKind::Typedef(ty, names) => {
                    let semantics = self.of_type(&ast.types[ty]);
                    for declarator in &ast.declarators[names] {
                        self.types.insert(self.text(declarator.name), semantics);
                    }
                }
                StmtKind::Function(id) => {
                    self.function(&ast.functions[id], statement.attributes, namespaces);
                }
                _ => {}
            }
        }
    }

    fn function(&mut self, function: &Function, attributes: List<Attribute>, within: &[&str]) {
        // A name with a scope is that of a method.
        if function.body.is_none() || !self.ast.names[function.path.scopes].is_empty() {
            return;
        }
        let (inputs, outputs) = self.of_signature(function);
        let stage = self.stage_by_attribute(attributes).or(outputs.stage());
        let name = self.text(function.path.name);
        let only_reads = self.returns_void(function) && !inputs.is_empty();
        let looks_like_one = stage.is_some() || !outputs.is_empty() || only_reads || name == "main";
        if looks_like_one && !outputs.contains(Semantics::TESSELLATION_FACTOR) {
            self.found.insert([within, &[name]].concat().join("::"), stage);
        }
    }

    fn stage_by_attribute(&self, attributes: List<Attribute>) -> Option<Stage> {
        let written = &self.ast.attributes[attributes];
        let has = |name| written.iter().any(|it| self.text(it.name).eq_ignore_ascii_case(name));
        ATTRIBUTES.into_iter().find_map(|(name, stage)| has(name).then_some(stage))
    }

    fn returns_void(&self, function: &Function) -> bool {
        let result = self.ast.types[function.result].kind;
        matches!(result, TypeSpecKind::Named(path) if self.text(path.name) == "void")
    }

    /// Those of the inputs, and those of the outputs.
    fn of_signature(&mut self, function: &Function) -> (Semantics, Semantics) {
        let ast = self.ast;
        let mut inputs = Semantics::empty();
        let mut outputs = self.of_declaration(&ast.types[function.result], function.semantic);
        for parameter in &ast.parameters[function.parameters] {
            let ty = &ast.types[parameter.ty];
            let side =
                if ty.modifiers.contains(Modifiers::OUT) { &mut outputs } else { &mut inputs };
            *side |= self.of_declaration(ty, parameter.declarator.semantic);
        }
        (inputs, outputs)
    }

    fn of_declaration(&mut self, ty: &TypeSpec, semantic: Option<Name>) -> Semantics {
        let inner = self.of_type(ty);
        semantic.map_or(inner, |name| Semantics::named(self.text(name)))
    }

    fn of_type(&mut self, ty: &TypeSpec) -> Semantics {
        let ast = self.ast;
        let definition = match ty.kind {
            TypeSpecKind::Named(path) | TypeSpecKind::Tagged(path) => return self.known(path.name),
            TypeSpecKind::Template(..) => return Semantics::empty(),
            TypeSpecKind::Struct(id) => &ast.structs[id],
        };
        let mut all: Semantics =
            ast.paths[definition.bases].iter().map(|base| self.known(base.name)).collect();
        for &member in &ast.stmt_lists[definition.members] {
            let StmtKind::Variables(ty, declarators) = ast.stmts[member].kind else { continue };
            let inner = self.of_type(&ast.types[ty]);
            for declarator in &ast.declarators[declarators] {
                all |= declarator.semantic.map_or(inner, |name| Semantics::named(self.text(name)));
            }
        }
        self.types.insert(self.text(definition.name), all);
        all
    }

    fn known(&self, ty: Name) -> Semantics {
        self.types.get(self.text(ty)).copied().unwrap_or_default()
    }

    fn text(&self, name: Name) -> &'a str {
        &self.symbols[name.symbol]
    }
}

impl Semantics {
    fn named(semantic: &str) -> Semantics {
        let stem = semantic.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let meaning = match stem.to_ascii_lowercase().as_str() {
            "sv_position" | "position" => Semantics::POSITION,
            "sv_target" | "color" | "sv_depth" | "depth" | "sv_coverage" => Semantics::TARGET,
            "sv_depthlessequal" | "sv_depthgreaterequal" => Semantics::TARGET,
            "sv_tessfactor" => Semantics::TESSELLATION_FACTOR,
            _ => Semantics::empty(),
        };
        meaning | Semantics::ANY
    }

    /// Of outputs. A vertex shader may write a `COLOR` too, so the position decides.
    fn stage(self) -> Option<Stage> {
        if self.contains(Semantics::POSITION) {
            Some(Stage::Vertex)
        } else {
            self.contains(Semantics::TARGET).then_some(Stage::Pixel)
        }
    }
}
