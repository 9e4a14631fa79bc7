use super::FloatRange;
use crate::optimise::remove_dead_code;
use crate::{Module, Op};

const INFINITY: f64 = f64::INFINITY;

/// The range of what the module stores to `@out`, once in all.
fn stored(text: &str) -> FloatRange {
    let mut module: Module = text.parse().unwrap_or_else(|error| panic!("{error}"));
    remove_dead_code(&mut module);
    let mut code = module.reached_functions().iter().flat_map(|&function| module.body(function));
    let store = code.find(|&value| module[value].op == Op::Store).unwrap();
    module.float_range(module.operands(store)[1])
}

/// The range of `%r` after `code`, which has an unknown `%x` and `%u`, and the pixel's `%position`.
fn range(code: &str) -> FloatRange {
    stored(&format!(
        "pixel shader
        @position: float4, input position
        @x: float, input 0.0
        @u: uint, input 1.0, flat
        @out: float, output 0.0
        entry main() -> void
          %position: float4 = load @position
          %x: float = load @x
          %u: uint = load @u
          {}
          store @out, %r
          return",
        code.replace("; ", "\n")
    ))
}

#[test]
fn only_an_operand_that_is_never_nan_bounds_an_extreme() {
    assert_eq!(range("%r: float = max %x, 2.0"), FloatRange::between(2.0, INFINITY));
    assert_eq!(range("%r: float = clamp %x, -1.0, 2.0"), FloatRange::between(-1.0, 2.0));
    assert_eq!(range("%a: float = abs %x; %r: float = max %a, %x"), FloatRange::ANY);
    let lowered = range("%a: float = abs %x; %r: float = max %a, -3.0");
    assert_eq!(lowered, FloatRange::between(-3.0, INFINITY));
}

#[test]
fn arithmetic_needs_finite_operands_and_results() {
    let scaled = range("%s: float = saturate %x; %r: float = mad %s, -255.0, 0.5");
    assert_eq!(scaled, FloatRange::between(-254.5, 0.5));
    assert_eq!(range("%m: float = max %x, 0.0; %r: float = mul %m, 0.0"), FloatRange::ANY);
    assert_eq!(range("%f: float = convert %u; %r: float = mul %f, 1e30"), FloatRange::ANY);
    assert_eq!(range("%s: float = saturate %x; %r: float = add %s, 1.0 [medium]"), FloatRange::ANY);
}

#[test]
fn the_ends_allow_for_rounding_and_flushing() {
    assert_eq!(range("%r: float = convert %u"), FloatRange::between(0.0, 4294967296.0));
    let sum = range("%s: float = saturate %x; %r: float = add %s, 1e9");
    assert_eq!(sum, FloatRange::between(1e9, 1e9 + 64.0));
    assert_eq!(range("%c: float = clamp %x, 1e-20, 1.0; %r: float = mul %c, 1e-20").low, 0.0);
}

#[test]
fn only_x_and_y_of_a_pixel_are_known() {
    let lane = |lane| {
        range(&format!(
            "%mixed: float3 = swizzle.wyz %position; %all: float4 = construct %x, %mixed
            %whole: float4 = floor %all; %r: float = swizzle.{lane} %whole"
        ))
    };
    assert_eq!(["x", "y", "z", "w"].map(|it| lane(it).is_finite()), [false, false, true, false]);
}

#[test]
fn a_parameter_is_known_only_from_a_single_call() {
    let called = |more: &str| {
        stored(&format!(
            "pixel shader
            struct Pair {{ first: float, second: float }}
            @x: float, input 0.0
            @out: float, output 0.0
            function show(in %pair: Pair) -> void
              %second: float = extract.1 %pair
              store @out, %second
              return
            entry main() -> void
              %x: float = load @x
              %unit: float = saturate %x
              %pair: Pair = construct %x, %unit
              %swapped: Pair = construct %unit, %x
              call show(%pair)
              {more}
              return"
        ))
    };
    assert_eq!(called(""), FloatRange::UNIT);
    assert_eq!(called("call show(%swapped)"), FloatRange::ANY);
}

#[test]
fn a_result_is_known_only_from_a_single_return() {
    let returned = |earlier: &str| {
        stored(&format!(
            "pixel shader
            @x: float, input 0.0
            @out: float, output 0.0
            function limit(in %x: float) -> float
              %is_nan: bool = is_nan %x
              if %is_nan
                {earlier}
              end
              %unit: float = saturate %x
              return %unit
            entry main() -> void
              %x: float = load @x
              %limited: float = call limit(%x)
              store @out, %limited
              return"
        ))
    };
    assert_eq!(returned(""), FloatRange::UNIT);
    assert_eq!(returned("return %x"), FloatRange::ANY);
}
