use super::add_guards;
use crate::optimise::remove_dead_code;
use crate::text::after;
use crate::{Fixes, Guard, Module, Remedy};
use insta::assert_snapshot;

/// Also checks that the pass leaves no dead code and a true record of what is used, and that a
/// second run changes nothing.
#[track_caller]
fn guarded(text: &str, fixes: Fixes, table: impl Fn(Guard) -> Remedy) -> String {
    let record = |module: &Module| {
        let mut functions = module.reached_functions().to_vec();
        functions.sort();
        let usage: Vec<_> = module.global_ids().map(|id| module.usage(id)).collect();
        (module.to_string(), functions, usage)
    };
    let result = after(text, |module| {
        add_guards(module, fixes, &table);
        let once = record(module);
        remove_dead_code(module);
        add_guards(module, fixes, &table);
        assert_eq!(record(module), once);
    });
    assert_eq!(after(&result, |module| add_guards(module, fixes, &table)), result);
    result
}

#[track_caller]
fn inline(text: &str) -> String {
    guarded(text, Fixes::all(), |_| Remedy::Inline)
}

/// A shader that loads `%a` and `%b` of type `ty`, and stores each value that `lines` define.
fn computing(ty: &str, lines: &[&str]) -> String {
    let (mut globals, mut code) = (String::new(), String::new());
    for (number, line) in lines.iter().enumerate() {
        let (result, operation) = line.split_once(" = ").unwrap();
        globals += &format!("@out{number}: {result}, shared\n");
        code += &format!("%r{number}: {result} = {operation}\nstore @out{number}, %r{number}\n");
    }
    format!(
        "compute shader\n@a: {ty}, shared\n@b: {ty}, shared\n{globals}entry main() -> void
        %a: {ty} = load @a\n%b: {ty} = load @b\n{code}return"
    )
}

#[test]
fn a_shift_count_is_masked_unless_it_is_small() {
    let lines = ["uint = shl %a, %b", "uint = and %b, 7u", "uint = shr %a, %r1"];
    assert_snapshot!(inline(&computing("uint", &lines)));
}

#[test]
fn a_remainder_is_small_unless_it_may_be_negative_or_by_zero() {
    let is_masked = |ty: &str, divisor: &str| {
        let lines = [format!("{ty} = rem %a, {divisor}"), format!("{ty} = shl %b, %r0")];
        let table =
            |guard| if guard == Guard::ShiftCount { Remedy::Inline } else { Remedy::Native };
        guarded(&computing(ty, &[&lines[0], &lines[1]]), Fixes::all(), table).contains("[guarded]")
    };
    assert!(!is_masked("uint", "32u"));
    assert!(is_masked("uint", "33u") && is_masked("uint", "0u") && is_masked("int", "32"));
}

#[test]
fn no_divisor_is_zero() {
    let lines = ["uint = div %a, %b", "uint = rem %a, %b", "uint = div %a, 3u"];
    assert_snapshot!(inline(&computing("uint", &lines)));
}

#[test]
fn signed_numbers_are_divided_by_magnitude() {
    let lines = ["int = div %a, %b", "int = rem %a, 3", "int = div %a, 3"];
    assert_snapshot!(inline(&computing("int", &lines)));
}

#[test]
fn signs_are_seen_to_without_any_fix() {
    let text = computing("int", &["int = rem %a, %b"]);
    assert_snapshot!(guarded(&text, Fixes::empty(), |_| Remedy::Inline));
}

#[test]
fn conversions_saturate() {
    let lines = ["int2 = convert %a", "uint2 = convert %b", "double2 = convert %a"];
    assert_snapshot!(inline(&computing("float2", &lines)));
}

#[test]
fn a_native_max_takes_nan_to_zero_for_a_conversion() {
    let text = computing("float", &["uint = convert %a", "float = max %a, %b"]);
    let table = |guard| if guard == Guard::NanOperand { Remedy::Native } else { Remedy::Inline };
    assert_snapshot!(guarded(&text, Fixes::all(), table));
    assert!(guarded(&text, Fixes::all() - Fixes::MIN_MAX, table).contains("is_nan"));
}

#[test]
fn a_float_is_tested_only_for_what_its_range_allows() {
    let lines = [
        "float = saturate %a",
        "uint = convert %r0",
        "float = sin %r0",
        "uint = float_to_half %r0",
        "float = max %a, 0.0",
        "int = convert %r4",
        "float = min %a, 9.0",
        "int = convert %r6",
    ];
    let table = |guard| if guard == Guard::NanOperand { Remedy::Native } else { Remedy::Inline };
    assert_snapshot!(guarded(&computing("float", &lines), Fixes::all(), table));
}

#[test]
fn an_index_is_followed_to_a_thread_through_a_single_call() {
    let is_guarded = |lane: &str, more: &str| {
        let text = format!(
            "compute shader, threads 8 4 1
            @thread: uint3, input group_thread_id
            @list: [int; 4], shared
            function clear(in %id: uint3) -> void
              %lane: uint = swizzle.{lane} %id
              %odd: uint = or %lane, 1u
              %place: &int = access @list, %odd
              store %place, 0
              return
            entry main() -> void
              %thread: uint3 = load @thread
              call clear(%thread)
              {more}
              return"
        );
        inline(&text).contains("[guarded]")
    };
    assert!(!is_guarded("y", ""));
    assert!(is_guarded("x", "") && is_guarded("y", "call clear((9u, 9u, 9u))"));
}

#[test]
fn halves_round_towards_zero() {
    assert_snapshot!(inline(&computing("float", &["uint = float_to_half %a"])));
}

#[test]
fn nan_is_dropped() {
    let lines = ["float = min %a, %b", "float = clamp %a, %b, 2.0", "float = saturate %a"];
    assert_snapshot!(inline(&computing("float", &lines)));
}

#[test]
fn nan_has_no_sign_and_passes_no_step() {
    assert_snapshot!(inline(&computing("float", &["float = sign %a", "float = step %a, %b"])));
}

#[test]
fn angles_are_reduced_at_full_precision() {
    let lines = ["float = sin %a [medium]", "float = cos %a [precise]", "float = tan %b"];
    assert_snapshot!(inline(&computing("float", &lines)));
}

#[test]
fn a_helper_serves_all_uses_with_its_type() {
    let lines = [
        "float2 = saturate %a",
        "float2 = saturate %b",
        "float = swizzle.x %a",
        "float = saturate %r2",
        "float = div %r3, %r2",
        "int = convert %r4",
        "int = shl %r5, %r5",
    ];
    assert_snapshot!(guarded(&computing("float2", &lines), Fixes::all(), |_| Remedy::Helper));
}

#[test]
fn nothing_is_added_that_is_native_or_turned_off() {
    let lines =
        ["uint = convert %a", "uint = shl %r0, %r0", "uint = div %r1, %r0", "float = sin %b"];
    let text = computing("float", &lines);
    let untouched = after(&text, |_| ());
    assert_eq!(guarded(&text, Fixes::all(), |_| Remedy::Native), untouched);
    assert_eq!(guarded(&text, Fixes::all(), |_| Remedy::Omitted), untouched);
    assert_eq!(guarded(&text, Fixes::empty(), |_| Remedy::Inline), untouched);
}

#[test]
fn indices_are_clamped_but_for_a_buffers_arrays() {
    assert_snapshot!(inline(
        "compute shader, threads 4 1 1
        @thread: uint, input group_index
        @near: [float4; 4], shared
        @far: [int; 4], storage by 4, u0
        entry main() -> void
          %thread: uint = load @thread
          %own: &float4 = access @near, %thread
          %row: float4 = load %own
          %past: uint = add %thread, 9u
          %slot: &int = access @far, %past
          %any: int = load %slot
          %lane: float = index %row, %any
          %other: &float4 = access @near, %past
          %first: &float = access %other, 0u
          store %first, %lane
          return"
    ));
}

/// Whether the index needs a guard in a loop over four elements whose counter is a variable.
fn counted_variable_is_guarded(first: &str, test: &str, body: &str, step: &str) -> bool {
    let text = format!(
        "compute shader
        @list: [int; 4], shared
        function change(in_out %place: int) -> void
          store %place, 9
          return
        entry main() -> void
          %i: &int = variable {first}
          loop
            %tested: int = load %i
            %goes_on: bool = {test}
            break unless %goes_on
            {body}
            %index: int = load %i
            %element: &int = access @list, %index
            store %element, 0
          step
            %old: int = load %i
            %new: int = {step}
            store %i, %new
          end
          return"
    );
    inline(&text).contains("[guarded]")
}

#[test]
fn a_variable_that_only_counts_needs_no_guard() {
    let (below, rise) = ("lt %tested, 4", "add %old, 1");
    assert!(!counted_variable_is_guarded("0", below, "", rise));
    assert!(!counted_variable_is_guarded("1", "le %tested, 3", "", "add %old, 2"));
    assert!(counted_variable_is_guarded("0", "le %tested, 4", "", rise));
    assert!(counted_variable_is_guarded("0", "ne %tested, 4", "", rise));
    assert!(counted_variable_is_guarded("-1", below, "", rise));
    assert!(counted_variable_is_guarded("0", below, "", "sub %old, 1"));
    assert!(counted_variable_is_guarded("1", below, "", "add %old, 2147483647"));
    assert!(counted_variable_is_guarded("0", below, "store %i, 9", rise));
    assert!(counted_variable_is_guarded("0", below, "call change(%i)", rise));
}

#[test]
fn a_carried_counter_is_bounded_within_its_loop_only() {
    assert_snapshot!(inline(
        "compute shader
        @list: [int; 8], shared
        entry main() -> void
          loop
            %i: int = carried 0, %next
            %is_done: bool = ge %i, 4
            break if %is_done
            %twice: int = mul %i, 2
            %within: &int = access @list, %twice
            %bit: int = shl 1, %i
            %odd: int = rem %i, 2
            %sum: int = add %bit, %odd
            store %within, %sum
            %next: int = add %i, 1
          end
          %last: int = result %i
          %past: &int = access @list, %last
          store %past, 0
          return"
    ));
}

const NUMBERED: &str = "vertex shader
    @vertex: uint, input vertex_id
    @instance: uint, input instance_id
    @position: float4, output position
    @sum: uint, output 0.0
    entry main() -> void
      %vertex: uint = load @vertex
      %instance: uint = load @instance
      %sum: uint = add %vertex, %instance
      store @sum, %sum
      store @position, (0.0, 0.0, 0.0, 1.0)
      return";

#[test]
fn a_vertex_leaves_out_the_bases_and_has_a_point_size() {
    assert_snapshot!(inline(NUMBERED));
}

#[test]
fn the_host_may_supply_the_base_vertex() {
    let table = |guard| if guard == Guard::VertexBase { Remedy::FromHost } else { Remedy::Native };
    assert_snapshot!(guarded(NUMBERED, Fixes::all(), table));
}

#[test]
fn each_emitted_point_has_a_size() {
    assert_snapshot!(inline(
        "geometry shader, input point, output points, vertices 2
        @position: float4, output position
        entry main() -> void
          store @position, (0.0, 0.0, 0.0, 1.0)
          emit.0
          store @position, (1.0, 0.0, 0.0, 1.0)
          emit.0
          return"
    ));
}

#[test]
fn a_pixels_w_is_inverted_if_it_is_read() {
    let reading = |lanes| {
        format!(
            "pixel shader
            @position: float4, input position
            @target: float2, output 0.0
            entry main() -> void
              %position: float4 = load @position
              %lanes: float2 = swizzle.{lanes} %position
              store @target, %lanes
              return"
        )
    };
    assert_snapshot!(inline(&reading("xw")));
    assert_eq!(inline(&reading("xz")), after(&reading("xz"), |_| ()));
}
