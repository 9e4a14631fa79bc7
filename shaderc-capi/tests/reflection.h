// The plain structs of the reflection.

#include <vulkan/vulkan_core.h>

#define STAGE(ours, theirs) static_assert(int(DXSC_STAGE_##ours) == int(VK_SHADER_STAGE_##theirs))
#define DESCRIPTOR(ours, theirs) static_assert(int(DXSC_DESCRIPTOR_##ours) == int(VK_DESCRIPTOR_TYPE_##theirs))
STAGE(VERTEX, VERTEX_BIT);
STAGE(TESSELLATION_CONTROL, TESSELLATION_CONTROL_BIT);
STAGE(TESSELLATION_EVALUATION, TESSELLATION_EVALUATION_BIT);
STAGE(GEOMETRY, GEOMETRY_BIT);
STAGE(FRAGMENT, FRAGMENT_BIT);
STAGE(COMPUTE, COMPUTE_BIT);
STAGE(TASK, TASK_BIT_EXT);
STAGE(MESH, MESH_BIT_EXT);
STAGE(RAY_GENERATION, RAYGEN_BIT_KHR);
STAGE(ANY_HIT, ANY_HIT_BIT_KHR);
STAGE(CLOSEST_HIT, CLOSEST_HIT_BIT_KHR);
STAGE(MISS, MISS_BIT_KHR);
STAGE(INTERSECTION, INTERSECTION_BIT_KHR);
STAGE(CALLABLE, CALLABLE_BIT_KHR);
DESCRIPTOR(SAMPLER, SAMPLER);
DESCRIPTOR(COMBINED_IMAGE_SAMPLER, COMBINED_IMAGE_SAMPLER);
DESCRIPTOR(SAMPLED_IMAGE, SAMPLED_IMAGE);
DESCRIPTOR(STORAGE_IMAGE, STORAGE_IMAGE);
DESCRIPTOR(UNIFORM_TEXEL_BUFFER, UNIFORM_TEXEL_BUFFER);
DESCRIPTOR(STORAGE_TEXEL_BUFFER, STORAGE_TEXEL_BUFFER);
DESCRIPTOR(UNIFORM_BUFFER, UNIFORM_BUFFER);
DESCRIPTOR(STORAGE_BUFFER, STORAGE_BUFFER);
DESCRIPTOR(INPUT_ATTACHMENT, INPUT_ATTACHMENT);
DESCRIPTOR(ACCELERATION_STRUCTURE, ACCELERATION_STRUCTURE_KHR);

static const char *const VERTEX = R"(
    struct Light { float3 direction; uint kind; };
    cbuffer Scene : register(b2, space1) {
        float gloss = 0.5;
        row_major float3x4 world : WORLD;
        Light lights[3];
    };
    float4 main(float3 p : POSITION, uint2 n : TEXCOORD3, uint id : SV_VertexID) : SV_Position {
        return mul(p, world) * lights[n.x].direction.x + id;
    })";

TEST(a_buffer_has_its_members) {
    Host host{"-T", "vs_5_1"};
    CHECK(host.reflect(text(VERTEX)) == DXSC_OK && host.output().format == DXSC_FORMAT_NONE);
    CHECK(host.output().reflection->resource_count == 1);
    dxsc_resource scene = host.output().reflection->resources[0];
    CHECK(same(scene.name, "Scene") && scene.kind == DXSC_DESCRIPTOR_UNIFORM_BUFFER && scene.count == 1);
    CHECK(scene.register_class == 'b' && scene.register_index == 2 && scene.register_space == 1);
    CHECK(scene.set == 1 && scene.binding == 258 && scene.counter_binding == DXSC_NONE);
    CHECK(scene.size == 112 && scene.member_count == 3 && scene.is_used && !scene.is_writable);
    dxsc_member gloss = scene.members[0], world = scene.members[1], lights = scene.members[2];
    CHECK(gloss.size == 4 && gloss.padded_size == 16 && !gloss.is_used && !gloss.semantic);
    CHECK(gloss.default_count == 1 && gloss.defaults[0] == 0.5 && world.default_count == 0);
    CHECK(world.offset == 16 && world.is_used && same(world.semantic, "WORLD") && same(world.type.name, "float3x4"));
    CHECK(world.type.rows == 3 && world.type.columns == 4 && world.type.is_row_major && world.type.matrix_stride == 16);
    CHECK(lights.offset == 64 && lights.type.base == DXSC_BASE_STRUCT && lights.type.dimension_count == 1);
    CHECK(lights.type.dimensions[0].length == 3 && lights.type.dimensions[0].stride == 16 && lights.member_count == 2);
    CHECK(lights.members[1].offset == 12 && lights.members[1].type.base == DXSC_BASE_UINT && lights.members[1].type.bits == 32);
    CHECK(lights.members[0].type.rows == 3 && lights.members[0].type.columns == 1);
}

TEST(a_vertex_shader_has_its_inputs) {
    Host host{"-T", "vs_5_1"};
    CHECK(host.reflect(text(VERTEX)) == DXSC_OK);
    dxsc_entry_point entry = host.output().reflection->entry_points[0];
    CHECK(same(entry.name, "main") && entry.input_count >= 3 && entry.workgroup_size[0] == 0);
    dxsc_variable position = entry.inputs[0], numbers = entry.inputs[1], id = entry.inputs[2];
    CHECK(position.location == 0 && position.vk_format == VK_FORMAT_R32G32B32_SFLOAT && position.builtin == DXSC_NONE);
    CHECK(same(numbers.semantic, "TEXCOORD3") && numbers.location == 1 && numbers.vk_format == VK_FORMAT_R32G32_UINT);
    CHECK(id.location == DXSC_NONE && id.builtin == 42); // VertexIndex
    CHECK(entry.output_count >= 1 && entry.outputs[0].builtin == 0); // Position
}

TEST(spirv_is_reflected_as_it_was_compiled) {
    Host host{"-T", "cs_5_0", "--push-constants", "b0", "--bind", "counter1=2:9"}, reader{};
    dxsc_options_set_reflection(host.options, true);
    CHECK(host.compile(text(R"(
        cbuffer Push : register(b0) { uint first; uint step; };
        AppendStructuredBuffer<uint> list : register(u1);
        [numthreads(8, 4, 2)] void main() { list.Append(first + step); })")) == DXSC_OK);
    CHECK(reader.reflect(host.as_input()) == DXSC_OK);
    for (const dxsc_reflection *shader : {host.output().reflection, reader.output().reflection}) {
        const uint32_t *size = shader->entry_points[0].workgroup_size;
        CHECK(shader->entry_points[0].stage == DXSC_STAGE_COMPUTE && size[0] == 8 && size[1] == 4 && size[2] == 2);
        CHECK(shader->push_constant_count == 1 && shader->push_constants[0].size == 8);
        CHECK(shader->push_constants[0].member_count == 2 && shader->push_constants[0].members[1].offset == 4);
        CHECK(shader->resource_count == 2 && shader->resources[0].kind == DXSC_DESCRIPTOR_STORAGE_BUFFER);
        CHECK(shader->resources[0].is_writable && shader->resources[1].set == 2 && shader->resources[1].binding == 9);
    }
    dxsc_resource list = host.output().reflection->resources[0];
    CHECK(list.counter_set == 2 && list.counter_binding == 9 && has(list.hlsl_type, "AppendStructuredBuffer"));
    CHECK(reader.output().reflection->resources[0].register_class == 0);
}
