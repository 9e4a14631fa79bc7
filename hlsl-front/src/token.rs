//! Tokens, as the preprocessor and the parser share them.

use crate::source::Span;
use crate::symbol::{Symbol, Symbols};
use crate::types::Majorness;

macro_rules! token_kinds {
    ($($name:ident $spelling:literal)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub(crate) enum Kind {
            Word,
            /// A preprocessing number: anything that starts like one.
            Number,
            String,
            Character,
            /// A character that is no part of HLSL.
            Stray,
            /// The end of a line inside a directive, or of the input.
            End,
            $($name,)*
        }

        impl Kind {
            /// By byte: the punctuation that it is by itself, or else [`Kind::Stray`].
            pub(crate) const OF_BYTE: [Self; 256] = {
                let mut kinds = [Self::Stray; 256];
                $(if let [byte] = $spelling.as_bytes() {
                    kinds[*byte as usize] = Self::$name;
                })*
                kinds
            };

            /// The spelling of punctuation; empty for other tokens.
            pub(crate) fn spelling(self) -> &'static str {
                match self {
                    $(Self::$name => $spelling,)*
                    _ => "",
                }
            }
        }
    };
}

token_kinds! {
    LeftParen "(" RightParen ")" LeftBracket "[" RightBracket "]" LeftBrace "{" RightBrace "}"
    Comma "," Semicolon ";" Colon ":" ColonColon "::" Dot "." Ellipsis "..." Question "?"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" PlusPlus "++" MinusMinus "--"
    Ampersand "&" Bar "|" Caret "^" Tilde "~" Bang "!" AndAnd "&&" BarBar "||"
    Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" EqualEqual "==" BangEqual "!="
    ShiftLeft "<<" ShiftRight ">>" Equal "=" PlusEqual "+=" MinusEqual "-=" StarEqual "*="
    SlashEqual "/=" PercentEqual "%=" AmpersandEqual "&=" BarEqual "|=" CaretEqual "^="
    ShiftLeftEqual "<<=" ShiftRightEqual ">>=" Hash "#" HashHash "##"
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) spacing: Spacing,
    /// How many macro calls were still being read when a macro gave this token.
    pub(crate) call_depth: u8,
    /// What `#pragma pack_matrix` had last said.
    pub(crate) pack_matrix: Option<Majorness>,
    pub(crate) symbol: Symbol,
    /// A token from a macro's body has the span of the call.
    pub(crate) span: Span,
}

/// What stands between a token and the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Spacing {
    Joined,
    Space,
    NewLine,
}

impl Token {
    pub(crate) fn new(kind: Kind, symbol: Symbol, span: Span) -> Self {
        Self { kind, spacing: Spacing::Space, call_depth: 0, pack_matrix: None, symbol, span }
    }

    pub(crate) fn spelling<'a>(&self, symbols: &'a Symbols) -> &'a str {
        match self.symbol {
            Symbol::EMPTY => self.kind.spelling(),
            symbol => &symbols[symbol],
        }
    }
}

/// The text of a string token, without its quotes and with its escapes as written.
pub(crate) fn unquote(spelling: &str) -> &str {
    let inner = spelling.strip_prefix('"').unwrap_or(spelling);
    inner.strip_suffix('"').unwrap_or(inner)
}
