use super::{ImageBounds, guard_bounds};
use crate::text::after;

#[test]
fn the_words_of_a_structure_share_a_test_and_writes_a_branch() {
    insta::assert_snapshot!(after(
        "compute shader
        @words: [uint], storage by 4, u0, structure 2
        @i: uint, shared
        entry main() -> void
          %i: uint = load @i
          %first: uint = mul %i, 2u
          %second: uint = add %first, 1u
          %a: &uint = access @words, %first
          %b: &uint = access @words, %second
          %old: uint = load %b
          store %a, %old
          store %b, 7u
          %start: &uint = access @words, 1u
          %count: uint = atomic.add %start, 1u
          %other: &uint = access @words, %count
          %last: uint = atomic.add %other, 1u
          store @i, %last
          return",
        |module| guard_bounds(module, ImageBounds::default())
    ));
}

#[test]
fn a_fetch_tests_its_level_and_its_moved_coordinate() {
    let text = "pixel shader
        @paint: handle, image sampled d2 float, t0
        @at: int2, input 0.0
        @level: int, input 1.0
        @out: float4, output 0.0
        entry main() -> void
          %at: int2 = load @at
          %level: int = load @level
          %texel: float4 = image.fetch @paint, coordinate %at, level %level, offset (1, -1)
          store @out, %texel
          return";
    let once = after(text, |module| guard_bounds(module, ImageBounds::default()));
    assert_eq!(after(&once, |module| guard_bounds(module, ImageBounds::default())), once);
    insta::assert_snapshot!(once);
}

#[test]
fn a_size_is_asked_for_once_and_outside_loops_and_branches() {
    insta::assert_snapshot!(after(
        "compute shader
        @paint: handle, image sampled d2 float, t0
        @at: int2, shared
        @out: float4, shared
        entry main() -> void
          %i: &int = variable 0
          loop
            %count: int = load %i
            %is_done: bool = ge %count, 4
            break if %is_done
            %at: int2 = load @at
            %whole: int3 = construct %at, 0
            %named: int3 = let \"named\" %whole
            %level: int = swizzle.z %named
            %texel: float4 = image.fetch @paint, coordinate %at, level %level
            store @out, %texel
          end
          %last: int2 = load @at
          %other: float4 = image.fetch @paint, coordinate %last, level 0
          store @out, %other
          return",
        |module| guard_bounds(module, ImageBounds::default())
    ));
}

#[test]
fn the_test_of_a_structure_replaces_its_guard_against_wrapping() {
    insta::assert_snapshot!(after(
        "compute shader
        @pairs: [uint2], storage by 8, u0
        @i: uint, shared
        entry main() -> void
          %i: uint = load @i
          %unwrapped: uint = min %i, 0x1ffffffeu
          %first: &uint2 = access @pairs, %unwrapped
          store %first, (1u, 2u)
          %the_shaders_own: uint = min %i, 9u
          %second: &uint2 = access @pairs, %the_shaders_own
          store %second, (3u, 4u)
          return",
        |module| guard_bounds(module, ImageBounds::default())
    ));
}

#[test]
fn words_that_follow_one_another_are_written_backwards_under_one_test() {
    let written = |start: &str, offsets: &[u32]| {
        let store = |(at, offset)| {
            format!(
                "%index{at}: uint = add {start}, {offset}u
                %word{at}: &uint = access @words, %index{at}
                store %word{at}, {at}u\n"
            )
        };
        let text = format!(
            "compute shader
            @words: [uint], storage by 4, u0
            @bytes: uint, shared
            entry main() -> void
              %bytes: uint = load @bytes
              %start: uint = shr %bytes, 2u
              {}return",
            offsets.iter().enumerate().map(store).collect::<String>()
        );
        after(&text, |module| guard_bounds(module, ImageBounds::default()))
    };
    insta::assert_snapshot!(written("%start", &[1, 2, 3]));
    let branches = |start, offsets| written(start, offsets).matches("  if ").count();
    assert_eq!(branches("%start", &[1, 3]), 2, "a gap");
    assert_eq!(branches("%start", &[1, 2, 1, 2]), 2, "a word that is written again");
    assert_eq!(branches("%bytes", &[1, 2]), 2, "an index that may wrap");
}
