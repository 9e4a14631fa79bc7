//! Keeps `precise` arithmetic as it is written, in languages that cannot ask for that.
//!
//! Each result passes through an integer operation that changes nothing but the payload of one NaN.
//! It is no identity, so a driver must round the result to a float, and cannot fuse it with its user
//! or reorder the two.
//!
//! ```text
//! %3 = mul precise %1, %2    →    %3 = bitcast (min (bitcast (mul %1, %2)), 0xfffffffe)
//! ```

use super::rewrite;
use crate::{Builder, Flags, Math, Module, Op, Scalar, Value};

pub(super) fn fence(module: &mut Module) {
    rewrite(module, |cursor, value| {
        use Math::*;
        let inst = cursor[value];
        let is_float = inst.ty.scalar() == Some(Scalar::Float) || inst.ty.matrix_shape().is_some();
        let rounds = matches!(
            inst.op,
            Op::Math(Add | Sub | Mul | Div | Mad | Dot | MatrixMul) | Op::Convert
        );
        if is_float && rounds && inst.flags.contains(Flags::PRECISE) {
            let operands = cursor.operands(value).to_vec();
            let b = cursor.before();
            let result = b.emit(inst.op, inst.ty, &operands);
            let result = fenced(b, result);
            cursor.replace(result);
        }
    });
}

fn fenced(b: &mut Builder<'_>, floats: Value) -> Value {
    let ty = b.ty(floats);
    if let Some((rows, _)) = ty.matrix_shape() {
        let mut row = |number| {
            let row = b.extract(floats, number);
            fenced(b, row)
        };
        let rows: Vec<Value> = (0..rows).map(&mut row).collect();
        return b.construct(ty, &rows);
    }
    let bits = b.bitcast(floats, Scalar::Uint);
    let bits = b.math_with(Math::Min, bits, u32::MAX - 1);
    b.bitcast(bits, Scalar::Float)
}
