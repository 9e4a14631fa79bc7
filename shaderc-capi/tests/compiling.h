// Outputs and diagnostics.

TEST(each_format_is_as_the_header_says) {
    Host host{"-T", "ps_5_0"};
    CHECK(host.compile(text(PIXEL)) == DXSC_OK && host.output().format == DXSC_FORMAT_SPIRV);
    CHECK(uintptr_t(host.output().data) % 4 == 0 && *static_cast<const uint32_t *>(host.output().data) == 0x07230203);
    CHECK(!host.output().reflection && !host.output().name && host.all(dxsc_result_passes).empty());
    const char *json;
    CHECK(dxsc_result_reflection_json(host.result, &json) == DXSC_ERROR_NO_REFLECTION);

    host.add({"--target", "essl300"});
    CHECK(host.compile(text(PIXEL)) == DXSC_OK && host.output().format == DXSC_FORMAT_TEXT);
    CHECK(std::strlen(static_cast<const char *>(host.output().data)) == host.output().size);

    host.add({"--target", "dxbc"});
    CHECK(host.compile(text(PIXEL)) == DXSC_OK && host.output().format == DXSC_FORMAT_DXBC);
    CHECK(host.code().substr(0, 4) == "DXBC");
}

TEST(bytecode_is_read_at_any_alignment_and_listed) {
    Host fxc{"/T", "ps_5_0", "--target", "dxbc"}, host{};
    CHECK(fxc.compile(text("float4 main() : SV_Target { return 1e-7; }")) == DXSC_OK);
    std::string shifted = " " + fxc.code();
    dxsc_input input{shifted.data() + 1, shifted.size() - 1, nullptr};
    CHECK(host.compile(input) == DXSC_OK);
    CHECK(dxsc_disassemble(host.options, &input, DXSC_FLOATS_SIX_DECIMALS, host.next()) == DXSC_OK);
    CHECK(has(host.code().c_str(), "l(0.000000,"));
    CHECK(dxsc_disassemble(host.options, &input, DXSC_FLOATS_EXACT, host.next()) == DXSC_OK);
    CHECK(has(host.code().c_str(), "mov o0") && !has(host.code().c_str(), "l(0.000000,"));
    input.size -= 8;
    CHECK(host.compile(input) == DXSC_ERROR_COMPILATION);
    CHECK(host.all(dxsc_result_diagnostics).at(0).location.line == 0);
}

TEST(a_result_outlives_what_made_it) {
    Host reader{};
    {
        Host host{"-T", "ps_5_0"};
        std::string source = PIXEL;
        CHECK(dxsc_options_set_reflection(host.options, true) == DXSC_OK);
        CHECK(host.compile(text(source.c_str())) == DXSC_OK);
        std::swap(host.result, reader.result);
    }
    CHECK(same(reader.output().reflection->resources[0].members[0].name, "tint") && has(reader.json(), "\"tint\""));
}

TEST(a_copy_of_options_is_apart) {
    Host host{"-P", "-DA=first"}, other{};
    dxsc_options_destroy(other.options);
    CHECK(dxsc_options_clone(host.options, &other.options) == DXSC_OK && other.add({"-DA=second"}) == DXSC_OK);
    CHECK(host.compile(text("A")) == DXSC_OK && has(host.code().c_str(), "first"));
    CHECK(other.compile(text("A")) == DXSC_OK && has(other.code().c_str(), "second"));
}

TEST(an_error_has_its_place) {
    Host host{"-T", "ps_5_0"};
    CHECK(host.compile(text("\nfloat4 main() : SV_Target { /* é */ return tint; }")) == DXSC_ERROR_COMPILATION);
    dxsc_diagnostic error = host.all(dxsc_result_diagnostics).at(0);
    dxsc_location at = error.location;
    CHECK(error.severity == DXSC_SEVERITY_ERROR && has(error.message, "`tint` is not declared"));
    CHECK(same(at.file, "a.hlsl") && at.line == 2 && at.column == 44);
    CHECK(std::string(at.excerpt + at.highlight_start, at.excerpt + at.highlight_end) == "tint");
    CHECK(has(host.messages(), "a.hlsl:2:44: error: ") && host.all(dxsc_result_outputs).empty());
}

TEST(a_warning_comes_with_code_unless_it_is_fatal) {
    Host host{"-T", "ps_5_0", "--bottom-up"};
    CHECK(host.compile(text(PIXEL)) == DXSC_OK);
    CHECK(host.all(dxsc_result_diagnostics).at(0).severity == DXSC_SEVERITY_WARNING);
    CHECK(host.add({"/WX"}) == DXSC_OK && host.compile(text(PIXEL)) == DXSC_ERROR_COMPILATION);
}

TEST(a_pipeline_keeps_the_order_of_its_inputs) {
    Host fxc{"-T", "ps_5_0", "--target", "dxbc"}, host{};
    CHECK(fxc.compile(text(PIXEL)) == DXSC_OK);
    dxsc_input vertex = text("float4 main(float4 p : POSITION) : SV_Position { return p; }");
    dxsc_stage_input stages[] = {{fxc.as_input(), nullptr, nullptr}, {vertex, "vs_5_0", nullptr}};
    CHECK(dxsc_compile_pipeline(host.options, stages, 2, host.next()) == DXSC_OK);
    auto outputs = host.all(dxsc_result_outputs);
    CHECK(outputs.size() == 2 && has(host.json(), "\"stages\""));
    CHECK(outputs[0].reflection->entry_points[0].stage == DXSC_STAGE_FRAGMENT);
    CHECK(outputs[1].reflection->entry_points[0].stage == DXSC_STAGE_VERTEX);
    stages[1].input.name = "second.hlsl";
    stages[1].entry = "absent";
    CHECK(dxsc_compile_pipeline(host.options, stages, 2, host.next()) == DXSC_ERROR_COMPILATION);
    CHECK(has(host.messages(), "second.hlsl: error"));
    stages[1].profile = "vertex";
    CHECK(dxsc_compile_pipeline(host.options, stages, 2, host.next()) == DXSC_ERROR_COMPILATION);
    CHECK(has(host.messages(), "second.hlsl: error") && has(host.messages(), "profile"));
}

TEST(nagas_targets_have_their_own_reflection) {
    Host web{"-T", "ps_5_0", "--target", "wgsl"}, apple{"-T", "ps_5_0", "--target", "msl"};
    dxsc_options_set_reflection(web.options, true);
    dxsc_options_set_reflection(apple.options, true);
    CHECK(web.compile(text(PIXEL)) == DXSC_OK && has(web.json(), "\"webgpu\""));
    CHECK(apple.compile(text(PIXEL)) == DXSC_OK && has(apple.json(), "\"metal\""));
}

TEST(an_effect_has_a_variant_for_each_choice) {
    Host host{"-T", "fx_2_0"};
    dxsc_input input = text(R"(
        int choice;
        float4 Grey(uniform float grey) : COLOR { return grey; }
        PixelShader shaders[] = { compile ps_2_0 Grey(0), compile ps_2_0 Grey(1) };
        technique Main { pass First { PixelShader = (shaders[choice]); } pass { ZEnable = false; } })");
    CHECK(dxsc_compile_effect(host.options, &input, host.next()) == DXSC_OK);
    auto passes = host.all(dxsc_result_passes);
    auto outputs = host.all(dxsc_result_outputs);
    CHECK(passes.size() == 2 && same(passes[0].technique, "Main") && same(passes[0].name, "First"));
    CHECK(!passes[0].group && !passes[1].name && passes[0].variant_count == 2 && outputs.size() == 2);
    CHECK(passes[0].variants[1].output_count == 1 && passes[0].variants[1].outputs[0] == 1);
    CHECK(has(host.json(), outputs[1].name) && has(host.json(), "ZEnable"));
    CHECK(host.compile(input) == DXSC_ERROR_COMPILATION && has(host.messages(), "an effect has several"));
}
