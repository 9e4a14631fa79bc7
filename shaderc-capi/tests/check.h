// What the tests of the installed library share.
#pragma once

#include <dxsc.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#define CHECK(condition) \
    ((condition) ? (void)0 : (std::fprintf(stderr, "%s:%d: false: %s\n", __FILE__, __LINE__, #condition), std::exit(1)))

inline std::vector<void (*)()> tests;
#define TEST(name) \
    static void name(); \
    [[maybe_unused]] static const auto name##_entry = tests.emplace_back(name); \
    static void name()

constexpr const char *PIXEL = "float4 tint; float4 main() : SV_Target { return tint; }";

inline bool same(const char *text, const char *expected) { return text && std::strcmp(text, expected) == 0; }
inline bool has(const char *text, const char *part) { return text && std::strstr(text, part); }
inline dxsc_input text(const char *source) { return {source, std::strlen(source), "a.hlsl"}; }

// The handles of one test, with its last result.
struct Host {
    dxsc_compiler *compiler;
    dxsc_options *options;
    dxsc_result *result = nullptr;

    Host(std::initializer_list<const char *> flags) {
        CHECK(dxsc_compiler_create(&compiler) == DXSC_OK && dxsc_options_create(&options) == DXSC_OK);
        CHECK(add(flags) == DXSC_OK);
    }
    Host(const Host &) = delete;
    ~Host() {
        dxsc_result_destroy(result);
        dxsc_options_destroy(options);
        dxsc_compiler_destroy(compiler);
    }

    dxsc_status add(std::initializer_list<const char *> flags) {
        return dxsc_options_add_arguments(options, flags.begin(), flags.size());
    }
    dxsc_result **next() {
        dxsc_result_destroy(result);
        return &result;
    }
    dxsc_status compile(dxsc_input input) { return dxsc_compile(compiler, options, &input, next()); }
    dxsc_status reflect(dxsc_input input) { return dxsc_reflect(compiler, options, &input, next()); }
    const char *messages() const { return dxsc_result_messages(result); }

    template <class T> std::vector<T> all(dxsc_status (*show)(const dxsc_result *, const T **, size_t *)) const {
        const T *items;
        size_t count;
        CHECK(show(result, &items, &count) == DXSC_OK && (items == nullptr) == (count == 0));
        return {items, items + count};
    }
    dxsc_output output() const { return all(dxsc_result_outputs).at(0); }
    dxsc_input as_input() const { return {output().data, output().size, "compiled"}; }
    std::string code() const { return {static_cast<const char *>(output().data), output().size}; }
    const char *json() const {
        const char *json;
        CHECK(dxsc_result_reflection_json(result, &json) == DXSC_OK);
        return json;
    }
};
