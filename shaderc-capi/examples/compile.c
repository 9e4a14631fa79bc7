// The smallest compiler: `compile FILE FLAG...` writes the code to standard output.

#include <dxsc.h>
#include <stdio.h>
#include <stdlib.h>

static void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *data = length < 0 ? NULL : malloc((size_t)length + 1);
    rewind(file);
    *size = data ? fread(data, 1, (size_t)length, file) : 0;
    fclose(file);
    return data;
}

int main(int argc, char **argv) {
    size_t size = 0;
    void *data = argc > 1 ? read_file(argv[1], &size) : NULL;
    if (!data) {
        fputs("usage: compile FILE FLAG..., with a file that can be read\n", stderr);
        return 2;
    }
    dxsc_input input = {data, size, argv[1]};
    dxsc_compiler *compiler = NULL;
    dxsc_options *options = NULL;
    dxsc_result *result = NULL;
    const dxsc_output *outputs = NULL;
    size_t count = 0;

    dxsc_status status = dxsc_compiler_create(&compiler);
    if (!status) status = dxsc_options_create(&options);
    if (!status) status = dxsc_options_add_arguments(options, (const char *const *)argv + 2, (size_t)argc - 2);
    if (!status) status = dxsc_options_include_from_disk(options, NULL);
    if (!status) status = dxsc_compile(compiler, options, &input, &result);
    if (!status) status = dxsc_result_outputs(result, &outputs, &count);

    fputs(dxsc_result_messages(result), stderr);
    if (status == DXSC_OK) {
        fwrite(outputs[0].data, 1, outputs[0].size, stdout);
    } else if (status != DXSC_ERROR_COMPILATION) {
        fprintf(stderr, "%s\n", status == DXSC_ERROR_ARGUMENT ? dxsc_options_error(options) : dxsc_status_text(status));
    }

    dxsc_result_destroy(result);
    dxsc_options_destroy(options);
    dxsc_compiler_destroy(compiler);
    free(data);
    return status != DXSC_OK;
}
