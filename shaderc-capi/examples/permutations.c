// Compiles the permutations of one shader on two threads, with its include coming from memory.

#include <dxsc.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 2, PERMUTATIONS = 4 };

static const char SHADER[] =
    "#include \"lights.hlsli\"\n"
    "float4 main(float3 normal : NORMAL) : SV_Target {\n"
    "    float light = 0;\n"
    "    for (int i = 0; i < LIGHTS; i++) light += saturate(dot(normal, directions[i]));\n"
    "    return light;\n"
    "}\n";
static const char LIGHTS[] = "cbuffer Lights { float3 directions[LIGHTS]; };\n";

static void open_include(void *user_data, const dxsc_include_request *request, dxsc_include_reply *reply) {
    (void)user_data;
    if (strcmp(request->name, "lights.hlsli") == 0) {
        dxsc_include_reply_file(reply, request->name, LIGHTS, strlen(LIGHTS));
    }
}

// All threads read the same options, and each has its own compiler.
static dxsc_options *shared;
static dxsc_result *results[PERMUTATIONS];

static void *work(void *first) {
    dxsc_compiler *compiler;
    dxsc_compiler_create(&compiler);
    for (int number = *(int *)first; number < PERMUTATIONS; number += THREADS) {
        char lights[16];
        snprintf(lights, sizeof lights, "%d", number + 1);
        dxsc_input input = {SHADER, strlen(SHADER), "lit.hlsl"};
        dxsc_options *options;
        dxsc_options_clone(shared, &options);
        dxsc_options_define(options, "LIGHTS", lights);
        dxsc_compile(compiler, options, &input, &results[number]);
        dxsc_options_destroy(options);
    }
    dxsc_compiler_destroy(compiler);
    return NULL;
}

int main(void) {
    const char *flags[] = {"-T", "ps_5_0"};
    dxsc_options_create(&shared);
    dxsc_options_add_arguments(shared, flags, 2);
    dxsc_options_set_reflection(shared, true);
    dxsc_options_include_from_callback(shared, open_include, NULL);

    pthread_t threads[THREADS];
    int firsts[THREADS];
    for (int thread = 0; thread < THREADS; thread++) {
        firsts[thread] = thread;
        if (pthread_create(&threads[thread], NULL, work, &firsts[thread]) != 0) return 1;
    }
    for (int thread = 0; thread < THREADS; thread++) pthread_join(threads[thread], NULL);

    bool has_failed = false;
    for (int number = 0; number < PERMUTATIONS; number++) {
        const dxsc_output *outputs;
        size_t count;
        dxsc_result_outputs(results[number], &outputs, &count);
        fputs(dxsc_result_messages(results[number]), stderr);
        has_failed |= count == 0;
        if (count > 0) {
            const dxsc_resource *buffer = &outputs[0].reflection->resources[0];
            printf("LIGHTS=%d: %zu bytes of SPIR-V, and %s takes %u bytes\n", number + 1, outputs[0].size, buffer->name, buffer->size);
        }
        dxsc_result_destroy(results[number]);
    }
    dxsc_options_destroy(shared);
    return has_failed;
}
