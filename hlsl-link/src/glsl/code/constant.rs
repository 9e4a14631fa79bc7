//! Constants.

use crate::glsl::HostValue;
use crate::glsl::declare::Helper;
use crate::glsl::feature::Feature;
use crate::glsl::namer::Scope;
use crate::glsl::text::{Level, put, put_line};
use crate::glsl::writer::{Section, Writer};
use dxbc_ir::{Op, Precision, Scalar, Stage, Type, TypeKind, Value};
use std::fmt::Write;

impl Writer<'_> {
    /// Writes a constant where it is used. One that holds an array is declared once and named.
    pub(super) fn constant(&mut self, value: Value, outer: Level) {
        let ty = self.module[value].ty;
        if !self.plan.holds_array(ty) {
            return self.constant_in_full(value, outer);
        }
        let name = self.names.claim(Scope::Module, &["table"]);
        self.define_global(name, ty, Precision::Full, Some(value), true);
        self.variables[value.index()] = name;
        put!(self, name);
    }

    pub(in crate::glsl) fn constant_in_full(&mut self, value: Value, outer: Level) {
        let (ty, parts) = (self.module[value].ty, self.module.operands(value));
        match (self.module.literal(value), ty.scalar()) {
            (Some(bits), Some(scalar)) => self.literal(scalar, bits, outer),
            _ if self.module[value].op == Op::Zero => self.zero(ty),
            (_, Some(_)) if parts.iter().all(|&part| part == parts[0]) => {
                put!(self, ty, "(", parts[0], ")")
            }
            _ => {
                self.construct(ty, |w, index| w.constant_in_full(parts[index as usize], Level::Any))
            }
        }
    }

    pub(super) fn zero(&mut self, ty: Type) {
        match self.module.types.kind(ty) {
            TypeKind::Scalar(scalar) => self.literal(scalar, 0, Level::Any),
            TypeKind::Vector(scalar, _) => {
                put!(self, ty, "(");
                self.literal(scalar, 0, Level::Any);
                put!(self, ")");
            }
            TypeKind::Matrix(..) if !self.is_emulated(ty) => put!(self, ty, "(0.0)"),
            _ if self.has_failed() => {}
            _ => self.construct(ty, |w, index| {
                w.zero(w.module.types.part(ty, index).unwrap_or(Type::FLOAT))
            }),
        }
    }

    pub(super) fn literal(&mut self, scalar: Scalar, bits: u64, outer: Level) {
        let word = bits as u32;
        match self.spelled_scalar(scalar) {
            Scalar::Bool => put!(self, if bits == 0 { "false" } else { "true" }),
            Scalar::Uint if word < 1 << 16 => put!(self, word, "u"),
            Scalar::Uint => _ = write!(self.out, "{word:#x}u"),
            Scalar::Int if word == 1 << 31 => put!(self, "(-2147483647 - 1)"),
            Scalar::Int => {
                self.signed((word as i32) < 0, outer, |w| put!(w, (word as i32).unsigned_abs()))
            }
            Scalar::Float => self.float(f32::from_bits(word), outer),
            Scalar::Double => self.double(f64::from_bits(bits), outer),
        }
    }

    fn signed(&mut self, is_negative: bool, outer: Level, magnitude: impl FnOnce(&mut Self)) {
        self.grouped(if is_negative { Level::Unary } else { Level::Postfix }, outer, |w| {
            put!(w, is_negative.then_some("-"));
            magnitude(w);
        });
    }

    /// A literal cannot be infinite, and a compiler may flush a denormal one, which in bytecode is
    /// often an integer on its way through.
    fn float(&mut self, number: f32, outer: Level) {
        if !number.is_normal() && number != 0.0 && self.has(Feature::BitCasts) {
            _ = write!(self.out, "uintBitsToFloat({:#x}u)", number.to_bits());
            return;
        }
        self.signed(number.is_sign_negative(), outer, |w| match number.abs() {
            number if number.is_nan() => put!(w, "(0.0 / 0.0)"),
            f32::INFINITY => put!(w, "(1.0 / 0.0)"),
            number if number < 65536.0 && f32::from(number as u16) == number => {
                put!(w, number as u32, ".0")
            }
            number => _ = write!(w.out, "{number:?}"),
        });
    }

    fn double(&mut self, number: f64, outer: Level) {
        if number.is_normal() || number == 0.0 {
            self.signed(number.is_sign_negative(), outer, |w| {
                _ = write!(w.out, "{:?}lf", number.abs())
            });
        } else {
            let (low, high) = (number.to_bits() as u32, number.to_bits() >> 32);
            _ = write!(self.out, "packDouble2x32(uvec2({low:#x}u, {high:#x}u))");
        }
    }

    /// GLSL has no specialisation, so the host defines a macro after the `#version` line.
    pub(super) fn specialized(&mut self, value: Value, id: u32) {
        if self.module.is_sample_count(id) {
            if self.module.stage != Stage::Pixel {
                return put!(
                    self,
                    Type::UINT,
                    "(",
                    self.host_value(HostValue::RasterizerSamples),
                    ")"
                );
            }
            self.require(Feature::SampleVariables);
            return put!(
                self,
                self.helper(Helper::Highp, Type::UINT),
                "(uint(max(gl_NumSamples, 1)))"
            );
        }
        self.in_section(Section::Globals, |w| {
            put_line!(w, "#ifndef d3d_constant_", id);
            put_line!(
                w,
                "#define d3d_constant_",
                id,
                " ",
                (w.module.operands(value)[0], Level::Postfix),
                "\n#endif"
            );
        });
        let name = self.capture(|w| put!(w, w.module[value].ty, "(d3d_constant_", id, ")"));
        self.variables[value.index()] = self.names.keep(&name);
        put!(self, &name);
    }
}
