//! Registers, bindings and the uniform table.

use super::{build, errors};
use spirv_read::reflect::DescriptorKind;

#[test]
fn registers_go_to_used_resources_around_stated_ones() {
    let built = build(
        "ps_5_0",
        "
        Texture2D unused, first; Texture2D reserved : register(t1); Texture2D second;
        SamplerState smooth; RWByteAddressBuffer log;
        cbuffer Frame { float2 at; }
        float gain;
        float4 main(uniform float bias) : SV_Target {
            log.Store(0, 1);
            return first.Sample(smooth, at) * gain + second.Sample(smooth, at) + bias;
        }",
    );
    let expected = "first 0:0, second 0:2, smooth 0:128, $Globals 0:256, $Params 0:257, Frame 0:258, log 0:385";
    assert_eq!(built.bindings(), expected);
}

#[test]
fn spaces_are_sets_and_arrays_are_one_binding() {
    let built = build("ps_5_1", "
        Texture2D pages[] : register(t4, space2);
        struct Tint { float4 color; }; ConstantBuffer<Tint> tints[3] : register(b1, space1);
        float4 main(uint at : INDEX) : SV_Target { return pages[NonUniformResourceIndex(at)][uint2(0, 0)] * tints[at].color; }");
    assert_eq!(built.bindings(), "tints 1:257, pages 2:4");
    assert_eq!(built.resource("tints").count, 3);
    assert!(built.assembly().contains("NonUniform"));
}

/// fxc puts an array last if it can tell that the index is never 0.
#[test]
fn the_range_of_an_index_decides_where_its_array_goes() {
    let (first, last) = ("a 0:0, b 0:8, $Globals 0:256", "b 0:0, a 0:1, $Globals 0:256");
    let indices = [
        ("u.x", first),
        ("u.x / 5", first),
        ("(u.x > 5 ? u.y & 1 : 2)", last),
        ("(u.x & 1 | u.y & 2)", last),
        ("(u.x & 1 ^ u.y & 2)", last),
    ];
    for (index, expected) in indices {
        let source = format!(
            "uint2 u; Texture2D a[8], b;
            float4 main() : SV_Target {{ return a[2 + {index}][uint2(0, 0)] + b[uint2(0, 0)]; }}"
        );
        assert_eq!(build("ps_5_1", &source).bindings(), expected, "{index}");
    }
}

#[test]
fn objects_in_structs_are_resources_of_their_own() {
    let built = build(
        "ps_5_0",
        "
        struct Layer { Texture2D image; float gain; SamplerState smooth; };
        Layer layers[2];
        float4 paint(Layer layer) { return layer.image.Sample(layer.smooth, 0) * layer.gain; }
        float4 main() : SV_Target { return paint(layers[1]); }",
    );
    assert_eq!(built.bindings(), "layers[1].image 0:1, layers[1].smooth 0:129, $Globals 0:256");
}

#[test]
fn vulkan_attributes_override_registers() {
    let built = build(
        "ps_5_1",
        "
        [[vk::binding(5, 3)]] Texture2D paint : register(t0);
        [[vk::binding(6)]] [[vk::counter_binding(7)]] AppendStructuredBuffer<uint> hits;
        [[vk::input_attachment_index(2)]] [[vk::binding(1)]] SubpassInput earlier;
        [[vk::binding(2)]] [[vk::image_format(\"rgba8\")]] RWTexture2D<float4> canvas;
        struct Push { float4 tint; }; [[vk::push_constant]] ConstantBuffer<Push> push;
        [[vk::constant_id(9)]] const int count = 4;
        float4 main() : SV_Target {
            hits.Append(count);
            return paint[uint2(0, 0)] + earlier.SubpassLoad() + canvas[uint2(0, 0)] + push.tint;
        }",
    );
    assert_eq!(built.bindings(), "earlier 0:1, canvas 0:2, hits 0:6, hits_counter 0:7, paint 3:5");
    let earlier = built.resource("earlier");
    assert_eq!(
        (earlier.kind, earlier.input_attachment_index),
        (DescriptorKind::InputAttachment, Some(2))
    );
    assert_eq!(built.resource("canvas").image.as_ref().unwrap().format.to_string(), "Rgba8");
    assert_eq!(built.reflection.push_constants[0].size, 16);
    let constant = &built.reflection.specialization_constants[0];
    assert_eq!((constant.constant_id, constant.default), (9, 4));
}

#[test]
fn a_collision_names_both_resources() {
    let source = "Texture2D a : register(t3), b : register(t3);
        float4 main() : SV_Target { return a[uint2(0, 0)] + b[uint2(0, 0)]; }";
    assert!(errors("ps_5_0", source).contains("`a` and `b` both take register t3"));
}

#[test]
fn the_table_lists_every_uniform_as_declared() {
    let table = build("ps_3_0", "
        float2x2 turn : WORLD = { 1, 2, 3, 4 };
        int spare[3] : register(c8);
        sampler2D paint : register(s2);
        static float hidden = 1;
        float4 main(float2 at : TEXCOORD0) : COLOR { return tex2D(paint, mul(at, turn)) * hidden; }").table;
    let [turn, spare, paint] = &table.uniforms[..] else { panic!("{table:#?}") };
    assert_eq!(
        (turn.variable.type_name.as_str(), turn.variable.semantic.as_deref()),
        ("float2x2", Some("WORLD"))
    );
    assert_eq!((turn.default.as_deref(), turn.is_used), (Some(&[1.0, 2.0, 3.0, 4.0][..]), true));
    assert_eq!(
        (&spare.variable.lengths[..], spare.variable.offset, spare.is_used),
        (&[3][..], 128, false)
    );
    assert_eq!(
        (paint.variable.type_name.as_str(), paint.registers[0].to_string().as_str()),
        ("sampler2D", "s2")
    );
}
