use super::{Consumer, legalise};
use crate::text::after;
use crate::{Fixes, Module};

fn for_wgsl(module: &mut Module) {
    legalise(module, Consumer::Wgsl, Fixes::all()).unwrap();
}

#[test]
fn a_shared_register_is_one_varying_and_there_is_a_position() {
    insta::assert_snapshot!(after(
        "vertex shader
        @a: float2, output 1.0
        @b: float, output 1.2
        entry main() -> void
          store @a, (1.0, 2.0)
          store @b, 3.0
          return",
        for_wgsl
    ));
}

#[test]
fn a_combined_line_is_a_plane_and_a_sampler() {
    insta::assert_snapshot!(after(
        "pixel shader
        @ramp: handle, image combined d1 float, s2
        @out: float4, output 0.0
        entry main() -> void
          %texel: float4 = image.sample @ramp, coordinate 0.25
          store @out, %texel
          return",
        for_wgsl
    ));
}

#[test]
fn a_signed_maximum_of_an_unsigned_word_is_a_loop() {
    insta::assert_snapshot!(after(
        "compute shader
        @most: uint, shared
        entry main() -> void
          %old: uint = atomic.signed_max @most, 7u
          return",
        for_wgsl
    ));
}
