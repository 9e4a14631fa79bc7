//! Takes a draw's first vertex and instance off the IDs, as the host writes them in the buffer `$Draw`.

use crate::optimise::remove_dead_code;
use crate::{Builder, Builtin, Cursor, Math, Module, Op, Register, Type};

/// Makes vertex and instance IDs count from zero, given a constant buffer in `register` with the two
/// `uint`s `d3d_base_vertex` and `d3d_base_instance`. A writer must then leave out
/// [`Fixes::DRAW_BASE`](crate::Fixes::DRAW_BASE).
pub fn subtract_draw_bases(module: &mut Module, register: Register) {
    remove_dead_code(module);
    let members = [("d3d_base_vertex", Type::UINT), ("d3d_base_instance", Type::UINT)];
    let buffer = Builder::new(module).declare_host_buffer("$Draw", register, &members);
    for function in module.reached_functions().to_vec() {
        let mut cursor = Cursor::new(module, function);
        while let Some(value) = cursor.advance() {
            let (Op::Load, &[input]) = (cursor[value].op, cursor.operands(value)) else { continue };
            let member =
                match cursor.root_global(input).and_then(|id| cursor[id].varying()?.builtin) {
                    Some(Builtin::VertexId) => 0,
                    Some(Builtin::InstanceId) => 1,
                    _ => continue,
                };
            let b = cursor.before();
            let place = b.global(buffer);
            let place = b.member(place, member);
            let operands = [input, place].map(|place| b.load(place));
            let id = b.math(Math::Sub, &operands);
            cursor.replace(id);
        }
    }
    remove_dead_code(module);
}
