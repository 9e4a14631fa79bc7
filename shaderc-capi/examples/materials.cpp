// `materials lit.hlsl glow.fx` loads a pipeline on one thread and an effect on another, and prints what
// a Vulkan host would make of them.

#include <dxsc.h>

#include <fstream>
#include <future>
#include <iostream>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Destroy {
    void operator()(dxsc_options *options) const { dxsc_options_destroy(options); }
    void operator()(dxsc_result *result) const { dxsc_result_destroy(result); }
};
using Options = std::unique_ptr<dxsc_options, Destroy>;
using Result = std::unique_ptr<dxsc_result, Destroy>;

static Options make_options(const std::vector<const char *> &flags) {
    dxsc_options *created;
    dxsc_options_create(&created);
    Options options(created);
    if (dxsc_options_add_arguments(created, flags.data(), flags.size()) != DXSC_OK) {
        throw std::runtime_error(dxsc_options_error(created));
    }
    dxsc_options_include_from_disk(created, nullptr);
    return options;
}

static Result take(dxsc_status status, dxsc_result *given) {
    Result result(given);
    std::cerr << dxsc_result_messages(given);
    if (status != DXSC_OK) throw std::runtime_error(dxsc_status_text(status));
    return result;
}

static std::string read_file(const char *path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error(std::string("cannot read ") + path);
    std::ostringstream contents;
    contents << file.rdbuf();
    return contents.str();
}

static Result load_pipeline(const char *path) {
    std::string source = read_file(path);
    dxsc_input input{source.data(), source.size(), path};
    dxsc_stage_input stages[] = {{input, "vs_5_0", "place"}, {input, "ps_5_0", "shade"}};
    dxsc_result *result;
    dxsc_status status = dxsc_compile_pipeline(make_options({"--flip-y"}).get(), stages, 2, &result);
    return take(status, result);
}

static Result load_effect(const char *path) {
    std::string source = read_file(path);
    dxsc_input input{source.data(), source.size(), path};
    dxsc_result *result;
    dxsc_status status = dxsc_compile_effect(make_options({"-T", "fx_2_0"}).get(), &input, &result);
    return take(status, result);
}

static void print_shader(const dxsc_reflection &shader) {
    const dxsc_entry_point &entry = shader.entry_points[0];
    std::cout << entry.name << "\n";
    for (size_t i = 0; entry.stage == DXSC_STAGE_VERTEX && i < entry.input_count; i++) {
        const dxsc_variable &input = entry.inputs[i];
        if (input.location == DXSC_NONE) continue;
        std::cout << "  " << input.semantic << " at location " << input.location << ", VkFormat " << input.vk_format << "\n";
    }
    for (size_t i = 0; i < shader.resource_count; i++) {
        const dxsc_resource &resource = shader.resources[i];
        std::cout << "  " << resource.name << " at set " << resource.set << ", binding " << resource.binding << "\n";
        for (size_t j = 0; j < resource.member_count; j++) {
            std::cout << "    " << resource.members[j].name << " at byte " << resource.members[j].offset << "\n";
        }
    }
}

static void print(const Result &result) {
    const dxsc_output *outputs;
    const dxsc_pass *passes;
    size_t output_count, pass_count;
    dxsc_result_outputs(result.get(), &outputs, &output_count);
    dxsc_result_passes(result.get(), &passes, &pass_count);
    for (size_t i = 0; i < output_count; i++) print_shader(*outputs[i].reflection);
    for (size_t i = 0; i < pass_count; i++) {
        const dxsc_pass &pass = passes[i];
        std::cout << "pass " << (pass.name ? pass.name : "without a name") << ":";
        for (size_t j = 0; pass.variant_count > 0 && j < pass.variants[0].output_count; j++) {
            std::cout << " " << outputs[pass.variants[0].outputs[j]].name;
        }
        std::cout << "\n";
    }
}

int main(int argc, char **argv) try {
    if (argc != 3) throw std::runtime_error("usage: materials lit.hlsl glow.fx");
    auto pipeline = std::async(std::launch::async, load_pipeline, argv[1]);
    auto effect = std::async(std::launch::async, load_effect, argv[2]);
    print(pipeline.get());
    print(effect.get());
} catch (const std::exception &error) {
    std::cerr << error.what() << "\n";
    return 1;
}
