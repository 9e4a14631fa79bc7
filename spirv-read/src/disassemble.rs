//! Text in the syntax of `spirv-as`. What the grammar lacks is written as raw words: `!7`.

use crate::{Id, Instruction, Module, Operand, OperandKind, Value, grammar};
use core::fmt::{self, Write};
use rspirv::binary::Disassemble;
use spirv::Op;
use std::collections::HashMap;

/// What other instructions tell about the spelling of one.
#[derive(Default)]
pub(crate) struct Context {
    numbers: HashMap<Id, Number>,
    glsl: Option<Id>,
}

#[derive(Clone, Copy)]
enum Number {
    Signed,
    Float(u32),
}

impl Context {
    pub(crate) fn of(module: &Module<'_>) -> Self {
        let mut context = Self::default();
        for instruction in module.instructions() {
            match (instruction.op(), instruction.words()) {
                (Some(Op::TypeInt), &[_, id, _, 1]) => {
                    context.numbers.insert(Id(id), Number::Signed);
                }
                (Some(Op::TypeFloat), &[_, id, width]) => {
                    context.numbers.insert(Id(id), Number::Float(width));
                }
                (Some(Op::ExtInstImport), _)
                    if instruction.string(2).is_ok_and(|name| name.0 == "GLSL.std.450") =>
                {
                    context.glsl = instruction.result_id()
                }
                _ => {}
            }
        }
        context
    }

    /// An operand of `instruction`.
    pub(crate) fn operand(&self, instruction: Instruction<'_>, operand: Operand<'_>) -> String {
        let name = match (operand.value(), operand.kind()) {
            (Value::Id(id), _) => Some(id.to_string()),
            // No escape exists for these, and a terminal would obey them.
            (Value::String(text), _)
                if text.contains(|it: char| it.is_control() && !"\t\n\r".contains(it)) =>
            {
                None
            }
            (Value::String(text), _) => {
                Some(format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
            }
            (Value::Number(words), Some(OperandKind::LiteralContextDependentNumber)) => {
                number(words, instruction.result_type().and_then(|ty| self.numbers.get(&ty)))
            }
            (Value::Number(&[code]), Some(OperandKind::LiteralExtInstInteger))
                if instruction.id(3).ok() == self.glsl =>
            {
                spirv::GlslStd450Op::from_u32(code).map(|op| format!("{op:?}"))
            }
            (Value::Number(&[word]), _) => Some(word.to_string()),
            (Value::Number(words), _) => number(words, None),
            (Value::Enumerant(code), Some(OperandKind::LiteralSpecConstantOpInteger)) => {
                Op::from_u32(code).map(|op| format!("{op:?}"))
            }
            (Value::Enumerant(code), Some(kind)) => {
                grammar::enumerant(kind, code).map(|known| known.disassemble())
            }
            _ => None,
        };
        name.unwrap_or_else(|| raw(operand.words()))
    }

    fn line(&self, instruction: Instruction<'_>) -> String {
        let (Some(op), Ok(operands)) =
            (instruction.op(), instruction.operands().collect::<Result<Vec<_>, _>>())
        else {
            return raw(instruction.words());
        };
        let mut line =
            instruction.result_id().map_or(format!("Op{op:?}"), |id| format!("{id} = Op{op:?}"));
        for operand in
            operands.into_iter().filter(|operand| operand.kind() != Some(OperandKind::IdResult))
        {
            line += " ";
            line += &self.operand(instruction, operand);
        }
        line
    }
}

fn raw(words: &[u32]) -> String {
    words.iter().map(|word| format!("!{word:#x}")).collect::<Vec<_>>().join(" ")
}

/// `None` where only the raw words are exact.
fn number(words: &[u32], ty: Option<&Number>) -> Option<String> {
    let wide = |low: u32, high: u32| u64::from(low) | (u64::from(high) << 32);
    match (words, ty) {
        (&[word], None) => Some(word.to_string()),
        (&[low, high], None) => Some(wide(low, high).to_string()),
        (&[word], Some(Number::Signed)) => Some(word.cast_signed().to_string()),
        (&[low, high], Some(Number::Signed)) => Some(wide(low, high).cast_signed().to_string()),
        (&[word], Some(Number::Float(32))) => Some(f32::from_bits(word))
            .filter(|value| value.is_finite())
            .map(|value| format!("{value:?}")),
        (&[low, high], Some(Number::Float(64))) => Some(f64::from_bits(wide(low, high)))
            .filter(|value| value.is_finite())
            .map(|value| format!("{value:?}")),
        _ => None,
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Context::default().line(*self))
    }
}

impl fmt::Display for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (major, minor) = self.version();
        writeln!(
            f,
            "; SPIR-V\n; Version: {major}.{minor}\n; Generator: {:#010x}\n; Bound: {}",
            self.generator(),
            self.bound()
        )?;
        let context = Context::of(self);
        let column = Id(self.bound()).to_string().len() + " = ".len();
        for instruction in self.instructions() {
            if instruction.is(Op::Function) {
                f.write_char('\n')?;
            }
            let line = context.line(instruction);
            writeln!(f, "{:1$}{line}", "", column.saturating_sub(line.find("Op").unwrap_or(0)))?;
        }
        Ok(())
    }
}
