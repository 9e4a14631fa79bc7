//! The flags of fxc and DXC, and what each means here.

/// What one of their flags becomes.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// It asks for what is done anyway, or changes no result.
    Harmless,
    /// The same, for a flag with a value.
    HarmlessValue,
    /// Our flag without a value.
    Switch(&'static str),
    /// Our flag with the same value.
    Value(&'static str),
    /// Our flag for a file to write.
    Output(&'static str),
    /// Our flag, whose value is this pattern with each digit replaced by that one of their values.
    Values(&'static str, &'static str),
    Profile,
    Include,
    Preprocess,
    LanguageVersion,
    /// It cannot be honoured, for this reason.
    Refused(&'static str),
}

use Meaning::*;

/// Each row has names, apart by spaces, and their meaning. fxc's are those of Microsoft's page
/// "Syntax" for the effect compiler, with a few from other versions of the program.
const FLAGS: &[(&str, Meaning)] = &[
    ("T", Profile),
    ("E", Value("entry")),
    ("D", Value("define")),
    ("I", Include),
    ("P", Preprocess),
    ("Fo Fi", Output("output")),
    ("Fh", Output("header")),
    ("Fc", Output("listing")),
    ("Fx", Output("hex-listing")),
    ("Fd", Output("debug-file")),
    ("Fe", Output("messages")),
    ("Fre", Output("reflection")),
    ("MF", Output("depfile")),
    ("Vn", Value("name")),
    ("Zpr", Switch("row-major")),
    ("Zpc", Switch("column-major")),
    ("Zi Zs", Switch("debug")),
    ("Gec", Switch("backwards-compatible")),
    ("Od", Switch("skip-optimization")),
    ("Gis", Switch("precise")),
    ("WX", Switch("warnings-as-errors")),
    ("no-warnings", Switch("no-warnings")),
    ("Qstrip_debug", Switch("strip")),
    ("Qstrip_reflect", Switch("strip-reflection")),
    ("Qstrip_rootsignature", Switch("strip-root-signature")),
    ("all_resources_bound all-resources-bound", Switch("all-resources-bound")),
    ("force_rootsig_ver force-rootsig-ver", Value("root-version")),
    ("dumpbin", Switch("dump")),
    ("res_may_alias res-may-alias", Switch("resources-may-alias")),
    ("? help", Switch("help")),
    ("HV", LanguageVersion),
    ("fspv-reflect", Switch("semantic-decorations")),
    ("fspv-target-env", Value("target-env")),
    ("fspv-entrypoint-name", Value("entry-name")),
    ("fvk-invert-y", Switch("flip-y")),
    ("fvk-b-shift", Values("shift", "b:2=1")),
    ("fvk-s-shift", Values("shift", "s:2=1")),
    ("fvk-t-shift", Values("shift", "t:2=1")),
    ("fvk-u-shift", Values("shift", "u:2=1")),
    ("fvk-bind-register", Values("bind", "1:2=4:3")),
    ("fvk-bind-globals", Values("bind-globals", "2:1")),
    ("nologo O0 O1 O2 O3 Op Ges Gfa Gfp Gdp Gpp Vd Vi Ni No Lx Cc WX- Zss Zsb MD", Harmless),
    ("Qembed_debug Qstrip_priv enable_unbounded_descriptor_tables", Harmless),
    ("spirv fvk-use-dx-layout fvk-use-dx-position-w", Harmless),
    ("fvk-support-nonzero-base-instance fvk-support-nonzero-base-vertex", Harmless),
    ("Wno-", HarmlessValue),
    ("Fl", Refused("shader libraries are not supported")),
    ("Gch", Refused("effect pools are not supported; the reflection says what is `shared`")),
    ("LD", Refused("there is no older compiler to load; try /Gec")),
    ("compress decompress", Refused("packed bytecode is not supported")),
    ("getprivate setprivate", Refused("private data is not supported")),
    (
        "setrootsignature extractrootsignature verifyrootsignature Frs",
        Refused("state it with [RootSignature], or compile it alone with -T rootsig_1_1"),
    ),
    ("shtemplate mergeUAVs matchUAVs", Refused("state the UAVs' registers, or use --bind")),
];

/// One of their flags, as it was typed.
pub(super) struct Flag<'a> {
    pub(super) name: &'a str,
    pub(super) meaning: Meaning,
    /// The value, if it is in the same argument.
    pub(super) joined: Option<&'a str>,
}

impl Meaning {
    pub(super) fn takes_value(self) -> bool {
        matches!(self, HarmlessValue | Value(_) | Output(_) | Profile | Include | LanguageVersion)
    }

    pub(super) fn takes_path(self) -> bool {
        matches!(self, Output(_) | Include | Preprocess)
    }
}

/// The flag that `text`, an argument without its `-` or `/`, starts with. Longer names win.
pub(super) fn find(text: &str) -> Option<Flag<'_>> {
    let known = FLAGS.iter().flat_map(|&(names, it)| names.split(' ').map(move |name| (name, it)));
    known.filter_map(|(name, meaning)| read_as(text, name, meaning)).max_by_key(|it| it.name.len())
}

fn read_as<'a>(text: &'a str, known: &str, meaning: Meaning) -> Option<Flag<'a>> {
    let (name, rest) = text.split_at_checked(known.len())?;
    if !name.eq_ignore_ascii_case(known) {
        return None;
    }
    if rest.is_empty() {
        return Some(Flag { name, meaning, joined: None });
    }
    let separated = rest.strip_prefix([':', '=']);
    let is_clear = separated.is_some()
        || name == known
        || !is_lower_case_word(text)
        || known == "T"
            && (super::suggest::any_profile(rest).is_ok() || rest.starts_with("rootsig_"));
    let may_join = meaning.takes_value() || meaning.takes_path();
    let joined = Some(separated.unwrap_or(rest)).filter(|value| !value.is_empty());
    (may_join && is_clear).then_some(Flag { name, meaning, joined })
}

/// DXC has many such flags, and paths start so: `-enable-16bit-types` names no entry point.
fn is_lower_case_word(text: &str) -> bool {
    let word = text.split(['=', ':', '/']).next().unwrap_or(text);
    word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
}
