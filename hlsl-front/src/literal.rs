//! The values and types of number and character tokens.

use crate::root_signature::concatenate;
use crate::types::Scalar;

/// A number as written, before it is rounded to any type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    pub(crate) fn as_float(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    pub(crate) fn as_int(self) -> i64 {
        match self {
            Self::Int(value) => value,
            Self::Float(value) => value as i64,
        }
    }
}

/// `None` if the token is no valid number.
pub(crate) fn number(text: &str) -> Option<(Number, Scalar)> {
    match *text.as_bytes() {
        [digit @ b'0'..=b'9'] => Some((Number::Int((digit - b'0').into()), Scalar::LiteralInt)),
        [_, b'.', ..] => float(text),
        _ => integer(text).or_else(|| float(text)),
    }
}

/// Cuts `text` before the run of ASCII characters at its end that `is_in_suffix` takes.
pub(crate) fn split_suffix(text: &str, is_in_suffix: impl Fn(u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().rposition(|byte| !is_in_suffix(byte)).map_or(0, |last| last + 1))
}

fn integer(text: &str) -> Option<(Number, Scalar)> {
    let (body, suffix) = split_suffix(text, |byte| matches!(byte, b'u' | b'U' | b'l' | b'L'));
    let (radix, digits) = match body.as_bytes() {
        [b'0', b'x' | b'X', _, ..] => (16, &body[2..]),
        [b'0', b'b' | b'B', _, ..] => (2, &body[2..]),
        [b'0', ..] => (8, body),
        _ => (10, body),
    };
    let value = digits.bytes().map(char::from).try_fold(0i64, |value, digit| {
        Some(value.wrapping_mul(radix.into()).wrapping_add(digit.to_digit(radix)?.into()))
    })?;
    let is_decimal = radix == 10 || radix == 8 && value == 0;
    let (value, scalar) = match suffix {
        _ if suffix.len() > 3 => return None,
        _ if suffix.bytes().any(|byte| matches!(byte, b'u' | b'U')) => (value, Scalar::Uint),
        "" if is_decimal || radix == 2 => (value, Scalar::LiteralInt),
        "" => (value, Scalar::Uint),
        _ => ((value as u32).into(), Scalar::LiteralInt),
    };
    Some((Number::Int(value), scalar))
}

fn float(text: &str) -> Option<(Number, Scalar)> {
    if text.bytes().any(|byte| byte == b'#') {
        return special_float(text.split_once(".#")?.1);
    }
    let (body, suffix) =
        split_suffix(text, |byte| matches!(byte, b'f' | b'F' | b'h' | b'H' | b'l' | b'L'));
    let scalar = match suffix {
        "" if body.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => Scalar::LiteralFloat,
        "f" | "F" => Scalar::Float,
        "h" | "H" => Scalar::Half,
        "l" | "L" | "lf" | "LF" => Scalar::Double,
        _ => return None,
    };
    Some((Number::Float(body.parse().ok()?), scalar))
}

/// What follows `1.#`: a name as Microsoft's C library printed it, and perhaps a suffix.
#[cold]
fn special_float(text: &str) -> Option<(Number, Scalar)> {
    let specials = [
        ("INF", f64::INFINITY.to_bits()),
        ("IND", 0xfff8 << 48),
        ("QNAN", 0x7ffc << 48),
        ("SNAN", 0x7ffc << 48),
    ];
    let (suffix, bits) =
        specials.into_iter().find_map(|(name, bits)| Some((text.strip_prefix(name)?, bits)))?;
    let (_, scalar) = float(&format!("1.{suffix}")).filter(|_| suffix.len() <= 1)?;
    suffix
        .bytes()
        .all(|it| it.is_ascii_alphabetic())
        .then_some((Number::Float(f64::from_bits(bits)), scalar))
}

/// The code of a token such as `'a'`, `'\n'`, `'\x41'` or `'\101'`.
pub(crate) fn character(text: &str) -> u32 {
    let in_radix = |start: usize, radix| {
        u32::from_str_radix(&text[start..text.len() - 1], radix).unwrap_or_default()
    };
    match *text.as_bytes() {
        [_, b'\\', b'x', _, _, ..] => in_radix(3, 16),
        [_, b'\\', b'0'..=b'7', _, ..] => in_radix(2, 8),
        [_, b'\\', escape, _] => escaped(escape.into()).into(),
        [_, plain, ..] => plain.into(),
        _ => 0,
    }
}

/// What a letter after a backslash stands for.
fn escaped(letter: char) -> char {
    match letter {
        'a' => '\x07',
        'b' => '\x08',
        't' => '\t',
        'n' => '\n',
        'v' => '\x0b',
        'f' => '\x0c',
        'r' => '\r',
        other => other,
    }
}

/// The text that a string token stands for.
pub(crate) fn string(spelling: &str) -> String {
    let joined = concatenate([spelling].into_iter());
    let (mut letters, mut text) = (joined.chars().peekable(), String::new());
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            text.push(letter);
            continue;
        }
        let (radix, most) = if letters.next_if_eq(&'x').is_some() { (16, 2) } else { (8, 3) };
        let digits =
            std::iter::from_fn(|| letters.next_if(|it| it.is_digit(radix))?.to_digit(radix));
        text.extend(match digits.take(most).reduce(|code, digit| code * radix + digit) {
            Some(code) => char::from_u32(code),
            None if radix == 16 => Some('x'),
            None => letters.next().map(escaped),
        });
    }
    text
}
