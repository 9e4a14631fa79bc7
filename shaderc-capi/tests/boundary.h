// Wrong calls, and callers in an unusual state.

#include <cfenv>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

TEST(a_null_handle_or_output_is_an_error) {
    Host host{"-T", "ps_5_0"};
    CHECK(host.compile(text(PIXEL)) == DXSC_OK);
    dxsc_input input = text(PIXEL);
    dxsc_stage_input stage{input, "ps_5_0", nullptr};
    dxsc_options *copy = host.options;
    dxsc_result *result = host.result;
    const dxsc_output *outputs;
    const dxsc_pass *passes;
    const dxsc_diagnostic *diagnostics;
    const char *const *names, *json;
    size_t count = 1;
    dxsc_status statuses[] = {
        dxsc_compiler_create(nullptr),
        dxsc_options_create(nullptr),
        dxsc_options_clone(nullptr, &copy),
        dxsc_options_clone(host.options, nullptr),
        dxsc_options_add_arguments(nullptr, nullptr, 0),
        dxsc_options_add_arguments(host.options, nullptr, 1),
        host.add({"-T", nullptr}),
        dxsc_options_define(host.options, "A", nullptr),
        dxsc_options_set_reflection(nullptr, true),
        dxsc_options_include_from_disk(nullptr, "."),
        dxsc_options_include_from_callback(host.options, nullptr, nullptr),
        dxsc_include_reply_file(nullptr, "a", "", 0),
        dxsc_include_reply_error(nullptr, "a"),
        dxsc_compile(nullptr, host.options, &input, &result),
        dxsc_compile(host.compiler, nullptr, &input, &result),
        dxsc_compile(host.compiler, host.options, nullptr, &result),
        dxsc_compile(host.compiler, host.options, &input, nullptr),
        dxsc_reflect(nullptr, host.options, &input, &result),
        dxsc_reflect(host.compiler, host.options, nullptr, &result),
        dxsc_compile_pipeline(nullptr, &stage, 1, &result),
        dxsc_compile_pipeline(host.options, nullptr, 1, &result),
        dxsc_compile_effect(host.options, nullptr, &result),
        dxsc_disassemble(host.options, nullptr, DXSC_FLOATS_EXACT, &result),
        dxsc_result_outputs(host.result, nullptr, &count),
        dxsc_result_outputs(host.result, &outputs, nullptr),
        dxsc_result_passes(nullptr, &passes, &count),
        dxsc_result_diagnostics(nullptr, &diagnostics, &count),
        dxsc_result_included_files(nullptr, &names, &count),
        dxsc_result_reflection_json(nullptr, &json),
        dxsc_result_reflection_json(host.result, nullptr),
        host.compile({nullptr, 4, "a"}),
    };
    for (dxsc_status status : statuses) CHECK(status == DXSC_ERROR_NULL);
    CHECK(!copy && !result && !outputs && !passes && !diagnostics && !names && !json && count == 0);
    CHECK(same(dxsc_options_error(nullptr), "") && same(dxsc_result_messages(nullptr), ""));
    dxsc_compiler_destroy(nullptr);
    dxsc_options_destroy(nullptr);
    dxsc_result_destroy(nullptr);
}

TEST(an_empty_vector_is_an_empty_input) {
    Host host{"-T", "ps_5_0"};
    CHECK(host.compile({nullptr, 0, nullptr}) == DXSC_ERROR_COMPILATION);
    CHECK(same(host.messages(), "<input>: error: the input is empty\n"));
}

TEST(a_string_must_be_utf8) {
    Host host{};
    CHECK(host.add({"-DA=\xff"}) == DXSC_ERROR_UTF8);
    CHECK(host.compile({PIXEL, std::strlen(PIXEL), "\xc3"}) == DXSC_ERROR_UTF8);
    CHECK(dxsc_options_include_from_disk(host.options, "\xff") == DXSC_ERROR_UTF8);
    dxsc_stage_input stages[] = {{text(PIXEL), "\xff", nullptr}, {text(PIXEL), "ps_5_0", "\xff"}};
    for (auto &stage : stages) CHECK(dxsc_compile_pipeline(host.options, &stage, 1, host.next()) == DXSC_ERROR_UTF8);
}

TEST(a_number_must_be_in_range) {
    Host host{};
    dxsc_input input = text(PIXEL);
    for (int floats : {-1, 2}) CHECK(dxsc_disassemble(host.options, &input, floats, host.next()) == DXSC_ERROR_RANGE);
    CHECK(host.compile({PIXEL, size_t(-1), nullptr}) == DXSC_ERROR_RANGE);
    CHECK(dxsc_compile_pipeline(host.options, nullptr, 0, host.next()) == DXSC_ERROR_RANGE);
    for (int status = -1; status < 20; status++) {
        CHECK(same(dxsc_status_text(status), "unknown status") == (status < 0 || status > DXSC_ERROR_INTERNAL));
    }
}

TEST(a_wrong_flag_is_explained_and_changes_nothing) {
    Host host{"-T", "ps_5_0"};
    CHECK(host.add({"--target", "dxbc", "-o", "a.dxbc"}) == DXSC_ERROR_ARGUMENT);
    CHECK(has(dxsc_options_error(host.options), "`-o` is not an option"));
    CHECK(host.compile(text(PIXEL)) == DXSC_OK && host.output().format == DXSC_FORMAT_SPIRV);
    CHECK(dxsc_options_define(host.options, "1", "") == DXSC_ERROR_ARGUMENT);
    CHECK(has(dxsc_options_error(host.options), "the name of a macro"));
    CHECK(host.add({}) == DXSC_OK && same(dxsc_options_error(host.options), ""));
}

TEST(a_compiler_in_use_is_busy) {
    Host host{"-T", "ps_5_0"};
    auto callback = [](void *data, const dxsc_include_request *, dxsc_include_reply *reply) {
        Host &outer = *static_cast<Host *>(data), other{"-T", "ps_5_0"};
        dxsc_input input = text(PIXEL);
        CHECK(dxsc_compile(outer.compiler, outer.options, &input, other.next()) == DXSC_ERROR_BUSY);
        CHECK(other.compile(input) == DXSC_OK);
        dxsc_include_reply_file(reply, "b", input.data, input.size);
    };
    dxsc_options_include_from_callback(host.options, callback, &host);
    CHECK(host.compile(text("#include \"b\"")) == DXSC_OK);
}

TEST(the_callers_float_mode_changes_nothing_and_is_kept) {
    Host host{"-T", "ps_5_0"};
    dxsc_input input = text("float4 main() : SV_Target { return float4(0.7, 1.0 / 3, 1e-40, sqrt(2.0)); }");
    CHECK(host.compile(input) == DXSC_OK);
    std::string expected = host.code();
    std::fesetround(FE_TOWARDZERO);
#ifdef __SSE__
    _mm_setcsr(_mm_getcsr() | 0x8040); // Flush denormal results and operands.
    unsigned mode = _mm_getcsr();
#endif
    CHECK(host.compile(input) == DXSC_OK && host.code() == expected);
#ifdef __SSE__
    CHECK(_mm_getcsr() == mode);
#endif
    CHECK(std::fegetround() == FE_TOWARDZERO);
    std::fesetenv(FE_DFL_ENV);
}

TEST(the_library_has_the_headers_version) {
    using std::to_string;
    CHECK(dxsc_version() == to_string(DXSC_MAJOR) + "." + to_string(DXSC_MINOR) + "." + to_string(DXSC_PATCH));
}
