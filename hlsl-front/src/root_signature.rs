//! The root signature that a macro holds, which is what the `rootsig_` profiles compile.

use dxbc_ir::diagnostic::Diagnostic;
use dxbc_ir::hlsl::RootSignatureText;

use crate::diagnostic::{Report, Result};
use crate::source::join;
use crate::symbol::Symbols;
use crate::token::{Kind, Token, unquote};
use crate::{Source, Translator, preprocess};

impl Translator {
    /// Preprocesses a source, and gives the string that the macro `name` then expands to. The rest
    /// of the source is not compiled.
    ///
    /// ```
    /// use hlsl_front::{Source, Translator};
    ///
    /// let source = Source::new("root.hlsl", "#define ROOT \"CBV(b0), \" MORE");
    /// let defines = [("MORE".to_owned(), "\"SRV(t0)\"".to_owned())];
    /// let root = Translator::default().root_signature_macro(source, &defines, "ROOT", &mut Vec::new());
    /// assert_eq!(root.unwrap().text, "CBV(b0), SRV(t0)");
    /// ```
    pub fn root_signature_macro(
        &mut self,
        source: Source<'_>,
        defines: &[(String, String)],
        name: &str,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<RootSignatureText> {
        self.forget_source();
        let (Self { sources, symbols, preprocessor, .. }, mut report) = (self, Report::default());
        let input = preprocess::Input { source, defines, query: Some(name) };
        let text = preprocess::run(input, sources, symbols, &mut report, preprocessor)
            .and_then(|expansion| join_strings(&expansion.tokens, name, symbols, &mut report));
        let is_clean = report.finish(sources, diagnostics);
        text.ok().filter(|_| is_clean)
    }
}

/// The text of adjacent string tokens, any of which may go on over several lines.
pub(crate) fn concatenate<'a>(spellings: impl Iterator<Item = &'a str>) -> String {
    spellings.map(|spelling| unquote(spelling).replace("\\\r\n", "").replace("\\\n", "")).collect()
}

fn join_strings(
    tokens: &[Token],
    name: &str,
    symbols: &Symbols,
    report: &mut Report,
) -> Result<RootSignatureText> {
    let mut strings = tokens.split_last().map_or(tokens, |(_end, rest)| rest);
    while let [open, inner @ .., close] = strings
        && (open.kind, close.kind) == (Kind::LeftParen, Kind::RightParen)
    {
        strings = inner;
    }
    match (strings.first(), strings.last()) {
        (Some(first), Some(last)) if strings.iter().all(|token| token.kind == Kind::String) => {
            let text = concatenate(strings.iter().map(|token| &symbols[token.symbol]));
            Ok(RootSignatureText { text, range: join(first.span, last.span) })
        }
        _ => {
            let message = format!("`{}` is not a macro that gives a string", name.escape_debug());
            Err(report.error(Default::default(), message))
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Options, Source, Translator};

    fn of_macro(text: &str) -> Option<String> {
        let (source, mut diagnostics) = (Source::new("test.hlsl", text), Vec::new());
        let found = Translator::default().root_signature_macro(source, &[], "RS", &mut diagnostics);
        assert_eq!(found.is_some(), diagnostics.is_empty(), "{diagnostics:?}");
        found.map(|found| found.text)
    }

    fn of_entry(before: &str) -> Option<String> {
        let text = format!("{before} float4 main() : SV_Target {{ return 1; }}");
        let (source, options) =
            (Source::new("test.hlsl", &text), Options::new("ps_5_1".parse().unwrap()));
        let mut translator = Translator::default();
        let unit = translator.translate(source, &options, &mut Default::default(), &mut Vec::new());
        unit.unwrap().root_signature.clone().map(|found| found.text)
    }

    #[test]
    fn a_macro_is_expanded_as_at_the_end_of_the_source() {
        let quoted = "#define S(x) #x\n#define RS (\"CBV(b\" S(N) \")\")\n#define N 3\nfloat c;";
        assert_eq!(of_macro(quoted).as_deref(), Some("CBV(b3)"));
        assert_eq!(of_macro("#define RS \"CBV(\\\r\n b0)\" // \\").as_deref(), Some("CBV( b0)"));
        for refused in ["", "#define RS", "#define RS CBV(b0)", "#define RS \"\"\n#undef RS"] {
            assert_eq!(of_macro(refused), None, "{refused}");
        }
    }

    #[test]
    fn the_attribute_counts_where_it_does_for_fxc() {
        let joined = "#define A \"CBV(b0)\"\n[RootSignature(A \",\" \"junk\")]";
        assert_eq!(of_entry(joined).as_deref(), Some("CBV(b0),junk"));
        let prototype = "[RootSignature(\"\")] float4 main() : SV_Target;";
        assert_eq!(of_entry(prototype).as_deref(), Some(""));
        for ignored in
            ["[rootsignature(\"\")]", "[RootSignature(1)]", "[RootSignature(\"\")] void f() {}"]
        {
            assert_eq!(of_entry(ignored), None, "{ignored}");
        }
    }
}
