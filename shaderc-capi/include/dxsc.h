// dxsc compiles and reflects Direct3D bytecode and HLSL. Licensed under MIT or Apache-2.0.
//
// Ownership: a compiler, options and a result are yours until you give them to their destroy
// function. All that a result shows belongs to it, and lives as long as it does. The library keeps no
// pointer that you give it, except for an include callback and its user data.
//
// Pointers: NULL is DXSC_ERROR_NULL, unless it is allowed below or the array has no elements. Any
// other pointer must be valid. Strings are UTF-8 and end in a NUL. A call that fails sets its output
// arguments to NULL or 0, but for the result that comes with DXSC_ERROR_COMPILATION.
//
// Threads: keep one compiler for each. Any number of threads may use the same options or result at
// once, as long as nothing changes or destroys it meanwhile. A call needs up to 1 MiB of stack.

#ifndef DXSC_H
#define DXSC_H

// cbindgen writes this file from the Rust source.
#define DXSC_MAJOR 0
#define DXSC_MINOR 1
#define DXSC_PATCH 0


#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Stands for a number that something does not have.
#define DXSC_NONE 4294967295

// How a call ended.
typedef enum dxsc_status {
  // It did all that was asked. A result may have warnings.
  DXSC_OK = 0,
  // The input cannot be compiled as asked. There is a result, whose diagnostics say why.
  DXSC_ERROR_COMPILATION = 1,
  // A flag is wrong, and `dxsc_options_error` says how.
  DXSC_ERROR_ARGUMENT = 2,
  // A pointer that is needed is NULL.
  DXSC_ERROR_NULL = 3,
  // A string is not UTF-8.
  DXSC_ERROR_UTF8 = 4,
  // A number is no value of its enum, or is a size that nothing can have.
  DXSC_ERROR_RANGE = 5,
  // The compiler is in use, by another thread or by the call that runs this include callback.
  DXSC_ERROR_BUSY = 6,
  // The result has no reflection; see `dxsc_options_set_reflection`.
  DXSC_ERROR_NO_REFLECTION = 7,
  // The library has a fault, which it has described on standard error. All handles stay usable.
  DXSC_ERROR_INTERNAL = 8,
} dxsc_status;

// What the data of an output is.
typedef enum dxsc_format {
  // There is none, as from `dxsc_reflect`.
  DXSC_FORMAT_NONE = 0,
  // SPIR-V, aligned as `uint32_t`.
  DXSC_FORMAT_SPIRV = 1,
  // UTF-8, followed by a NUL that the size leaves out.
  DXSC_FORMAT_TEXT = 2,
  // A DXBC container.
  DXSC_FORMAT_DXBC = 3,
} dxsc_format;

// A stage, with the number of its `VkShaderStageFlagBits`.
typedef enum dxsc_stage {
  DXSC_STAGE_VERTEX = 1,
  DXSC_STAGE_TESSELLATION_CONTROL = 2,
  DXSC_STAGE_TESSELLATION_EVALUATION = 4,
  DXSC_STAGE_GEOMETRY = 8,
  DXSC_STAGE_FRAGMENT = 16,
  DXSC_STAGE_COMPUTE = 32,
  DXSC_STAGE_TASK = 64,
  DXSC_STAGE_MESH = 128,
  DXSC_STAGE_RAY_GENERATION = 256,
  DXSC_STAGE_ANY_HIT = 512,
  DXSC_STAGE_CLOSEST_HIT = 1024,
  DXSC_STAGE_MISS = 2048,
  DXSC_STAGE_INTERSECTION = 4096,
  DXSC_STAGE_CALLABLE = 8192,
  DXSC_STAGE_OTHER = 0,
} dxsc_stage;

// What the components of a type are.
typedef enum dxsc_base_type {
  DXSC_BASE_BOOL = 1,
  DXSC_BASE_INT = 2,
  DXSC_BASE_UINT = 3,
  DXSC_BASE_FLOAT = 4,
  DXSC_BASE_STRUCT = 5,
  DXSC_BASE_POINTER = 6,
  DXSC_BASE_OPAQUE = 0,
} dxsc_base_type;

// A kind of descriptor, with the number of its `VkDescriptorType`.
typedef enum dxsc_descriptor {
  DXSC_DESCRIPTOR_SAMPLER = 0,
  DXSC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER = 1,
  DXSC_DESCRIPTOR_SAMPLED_IMAGE = 2,
  DXSC_DESCRIPTOR_STORAGE_IMAGE = 3,
  DXSC_DESCRIPTOR_UNIFORM_TEXEL_BUFFER = 4,
  DXSC_DESCRIPTOR_STORAGE_TEXEL_BUFFER = 5,
  DXSC_DESCRIPTOR_UNIFORM_BUFFER = 6,
  DXSC_DESCRIPTOR_STORAGE_BUFFER = 7,
  DXSC_DESCRIPTOR_INPUT_ATTACHMENT = 10,
  DXSC_DESCRIPTOR_ACCELERATION_STRUCTURE = 1000150000,
  DXSC_DESCRIPTOR_TENSOR = 1000460000,
  DXSC_DESCRIPTOR_OTHER = 2147483647,
} dxsc_descriptor;

// How much a diagnostic matters.
typedef enum dxsc_severity {
  // It does not stop the compilation.
  DXSC_SEVERITY_WARNING = 0,
  // There is no output.
  DXSC_SEVERITY_ERROR = 1,
} dxsc_severity;

// How a listing of bytecode shows floats.
typedef enum dxsc_floats {
  // With six decimals, as fxc does.
  DXSC_FLOATS_SIX_DECIMALS = 0,
  // With more where six would lose bits.
  DXSC_FLOATS_EXACT = 1,
} dxsc_floats;

// Keeps its memory from one shader to the next. No result depends on an earlier one.
typedef struct dxsc_compiler dxsc_compiler;

// Takes a callback's answer. It lives until the callback returns.
typedef struct dxsc_include_reply dxsc_include_reply;

// What to compile to, and how.
typedef struct dxsc_options dxsc_options;

// The outputs and diagnostics of one call.
typedef struct dxsc_result dxsc_result;

// The contents of a file: bytecode, or HLSL in any encoding that the command reads.
typedef struct dxsc_input {
  // Its bytes, at any alignment.
  const void *data;
  // How many there are.
  size_t size;
  // Its name or path, for messages and to find includes beside it. NULL is allowed.
  const char *name;
} dxsc_input;

// One stage of a pipeline.
typedef struct dxsc_stage_input {
  // Its HLSL or bytecode.
  struct dxsc_input input;
  // The profile of HLSL, such as "vs_5_0"; NULL for bytecode.
  const char *profile;
  // The entry point of HLSL; NULL for "main".
  const char *entry;
} dxsc_stage_input;

// What an `#include` asks for. It lives until the callback returns.
typedef struct dxsc_include_request {
  // The name as written, without its quotes or angle brackets.
  const char *name;
  // Whether the name stood in angle brackets.
  bool is_system;
  // The names of the open files, from the one with the directive out to the input.
  const char *const *includers;
  // At least 1.
  size_t includer_count;
  // The folders of `-I`, in order.
  const char *const *folders;
  // How many there are.
  size_t folder_count;
} dxsc_include_request;

// Answers a request with `dxsc_include_reply_file` or `dxsc_include_reply_error`. With neither, there
// is no such file. It runs on the thread that compiles, and must return: no exception or `longjmp`
// may leave it.
typedef void (*dxsc_include_callback)(void *user_data,
                                      const struct dxsc_include_request *request,
                                      struct dxsc_include_reply *reply);

// One dimension of an array.
typedef struct dxsc_dimension {
  // The number of elements; 0 if it is unbounded.
  uint32_t length;
  // Bytes between elements in a buffer; otherwise 0.
  uint32_t stride;
} dxsc_dimension;

// The shape of a member or variable.
typedef struct dxsc_type {
  // What its components are.
  enum dxsc_base_type base;
  // Its name, such as "float4x4" or that of a struct, or NULL.
  const char *name;
  // The width of a numeric component; otherwise 0.
  uint32_t bits;
  // The components of a vector, or the rows of a matrix; otherwise 1.
  uint32_t rows;
  // The columns of a matrix; otherwise 1.
  uint32_t columns;
  // Bytes between a matrix's columns, or between its rows if it is row-major; otherwise 0.
  uint32_t matrix_stride;
  // Whether a matrix is stored row by row.
  bool is_row_major;
  // The dimensions of an array, the outermost first.
  const struct dxsc_dimension *dimensions;
  // How many there are.
  size_t dimension_count;
} dxsc_type;

// An input or output of a stage, or a member of one.
typedef struct dxsc_variable {
  // Its name, or "".
  const char *name;
  // Its semantic, or NULL.
  const char *semantic;
  // Its first location, or `DXSC_NONE`, as for a built-in.
  uint32_t location;
  // Its first component there.
  uint32_t component;
  // SPIR-V's number for the built-in that it is, or `DXSC_NONE`.
  uint32_t builtin;
  // The `VkFormat` of a scalar, a vector, or each column or element; otherwise 0.
  uint32_t vk_format;
  // Its type. For data of each vertex, the first dimension counts vertices.
  struct dxsc_type type;
  // The members of a struct, or of the elements of an array of structs.
  const struct dxsc_variable *members;
  // How many there are.
  size_t member_count;
} dxsc_variable;

// A function that a pipeline can call.
typedef struct dxsc_entry_point {
  // The name by which a Vulkan host selects it.
  const char *name;
  // Its stage.
  enum dxsc_stage stage;
  // The size of a workgroup, or zeros.
  uint32_t workgroup_size[3];
  // Its inputs.
  const struct dxsc_variable *inputs;
  // How many there are.
  size_t input_count;
  // Its outputs.
  const struct dxsc_variable *outputs;
  // How many there are.
  size_t output_count;
} dxsc_entry_point;

// A member of a buffer.
typedef struct dxsc_member {
  // Its name, or "".
  const char *name;
  // Its semantic, or NULL.
  const char *semantic;
  // Bytes from the start of its parent.
  uint32_t offset;
  // Bytes that it takes; 0 for an unbounded array.
  uint32_t size;
  // Bytes up to the next member in memory.
  uint32_t padded_size;
  // False only if the shader is known not to read it.
  bool is_used;
  // Its type.
  struct dxsc_type type;
  // The numbers of its initializer, matrices row by row. The host must put them in the buffer.
  const double *defaults;
  // How many there are.
  size_t default_count;
  // The members of a struct, or of the elements of an array of structs.
  const struct dxsc_member *members;
  // How many there are.
  size_t member_count;
} dxsc_member;

// A descriptor, or an array of them.
typedef struct dxsc_resource {
  // Its name, or "".
  const char *name;
  // Its HLSL type, or NULL.
  const char *hlsl_type;
  // Its descriptor type.
  enum dxsc_descriptor kind;
  // Its descriptor set.
  uint32_t set;
  // Its binding.
  uint32_t binding;
  // The number of descriptors; 0 for an unbounded array.
  uint32_t count;
  // The class of its Direct3D register: 't', 's', 'b' or 'u'; 0 if it has none.
  char register_class;
  // The number of its first register, or `DXSC_NONE`.
  uint32_t register_index;
  // The space of that register, or `DXSC_NONE`.
  uint32_t register_space;
  // The set of the buffer that holds its counter, or `DXSC_NONE`.
  uint32_t counter_set;
  // The binding of that buffer, or `DXSC_NONE`.
  uint32_t counter_binding;
  // Whether an entry point uses it.
  bool is_used;
  // Whether the shader may write to it.
  bool is_writable;
  // The bytes of a buffer, without any unbounded array; otherwise 0.
  uint32_t size;
  // The members of a buffer, in the order of their declarations.
  const struct dxsc_member *members;
  // How many there are.
  size_t member_count;
} dxsc_resource;

// A block of push constants.
typedef struct dxsc_push_constants {
  // Its name, or "".
  const char *name;
  // Where its first member starts.
  uint32_t offset;
  // Bytes from there to the end of its last member.
  uint32_t size;
  // Its members, with offsets from byte 0.
  const struct dxsc_member *members;
  // How many there are.
  size_t member_count;
} dxsc_push_constants;

// What a shader needs from its host. Sets, bindings and locations are those of SPIR-V, whatever the
// target. OpenGL's names and binding points are in the JSON, with all else that is known.
typedef struct dxsc_reflection {
  // One, except in SPIR-V from another compiler.
  const struct dxsc_entry_point *entry_points;
  // How many there are.
  size_t entry_point_count;
  // The descriptors, by set and binding.
  const struct dxsc_resource *resources;
  // How many there are.
  size_t resource_count;
  // The blocks of push constants. An entry point uses one at most.
  const struct dxsc_push_constants *push_constants;
  // How many there are.
  size_t push_constant_count;
} dxsc_reflection;

// One shader.
typedef struct dxsc_output {
  // What `data` is.
  enum dxsc_format format;
  // Its code.
  const void *data;
  // The bytes of its code.
  size_t size;
  // What it needs from its host, or NULL if it was not reflected.
  const struct dxsc_reflection *reflection;
  // In an effect, the name that the JSON has for its file; otherwise NULL.
  const char *name;
} dxsc_output;

// Shaders that run together.
typedef struct dxsc_variant {
  // Their positions among the result's outputs, in the order in which they run.
  const size_t *outputs;
  // How many there are.
  size_t output_count;
} dxsc_variant;

// One draw of an effect. Its states and annotations are in the JSON.
typedef struct dxsc_pass {
  // The name of its technique's `fxgroup`, or NULL.
  const char *group;
  // The name of its technique, or NULL.
  const char *technique;
  // Its name, or NULL.
  const char *name;
  // Usually one. A pass that chooses from arrays has one for each choice, in the order of the
  // JSON's `variants`, and a compute shader has its own.
  const struct dxsc_variant *variants;
  // How many there are.
  size_t variant_count;
} dxsc_pass;

// A place in HLSL, as `#line` directives present it, or else just an input.
typedef struct dxsc_location {
  // The name of the file.
  const char *file;
  // The line, from 1; 0 if the place is the whole input.
  uint32_t line;
  // The column in characters, from 1; 0 likewise.
  uint32_t column;
  // The line's text, or of a long line the part around the column; "" likewise.
  const char *excerpt;
  // The first byte of `excerpt` that is meant.
  size_t highlight_start;
  // One past the last.
  size_t highlight_end;
} dxsc_location;

// Another place that bears on a diagnostic.
typedef struct dxsc_note {
  // How it bears on it.
  const char *message;
  // Where it is.
  struct dxsc_location location;
} dxsc_note;

// One thing to tell the user.
typedef struct dxsc_diagnostic {
  // How much it matters.
  enum dxsc_severity severity;
  // What is wrong.
  const char *message;
  // Where it is.
  struct dxsc_location location;
  // The macro and the `#include` directives that led there, innermost first.
  const struct dxsc_note *notes;
  // How many there are.
  size_t note_count;
} dxsc_diagnostic;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes a compiler.
enum dxsc_status dxsc_compiler_create(struct dxsc_compiler **compiler);

// Frees a compiler. Its results live on. NULL is allowed.
void dxsc_compiler_destroy(struct dxsc_compiler *compiler);

// Compiles one shader, or does what `-P`, `--root-signature` or `--dump` asks. The result has one
// output.
enum dxsc_status dxsc_compile(const struct dxsc_compiler *compiler,
                              const struct dxsc_options *options,
                              const struct dxsc_input *input,
                              struct dxsc_result **result);

// Compiles and links the stages of one pipeline, given in any order. The result has an output for
// each, in the same order. The options must have no `-T` or `-E`.
enum dxsc_status dxsc_compile_pipeline(const struct dxsc_options *options,
                                       const struct dxsc_stage_input *stages,
                                       size_t count,
                                       struct dxsc_result **result);

// Compiles every pass of an effect, whose profile `-T` gives. The result has the passes, and an output
// for each shader.
enum dxsc_status dxsc_compile_effect(const struct dxsc_options *options,
                                     const struct dxsc_input *input,
                                     struct dxsc_result **result);

// Reflects SPIR-V from any compiler as it is, and bytecode or HLSL as it would compile. The result
// has one output, without code.
enum dxsc_status dxsc_reflect(const struct dxsc_compiler *compiler,
                              const struct dxsc_options *options,
                              const struct dxsc_input *input,
                              struct dxsc_result **result);

// Lists bytecode or SPIR-V. `floats` is a `dxsc_floats`, and of the options only `--no-checksum`
// counts. The result has one output, of text.
enum dxsc_status dxsc_disassemble(const struct dxsc_options *options,
                                  const struct dxsc_input *input,
                                  int floats,
                                  struct dxsc_result **result);

// Lets `#include` read from disk, beside the including files and in the folders of `-I`, in place of
// any callback. Unless `root` is NULL, whatever lies outside that folder counts as missing.
enum dxsc_status dxsc_options_include_from_disk(struct dxsc_options *options,
                                                const char *root);

// Lets `#include` ask `callback`, in place of the disk. `user_data` may be NULL, and must last as long
// as these options or their copies are used.
enum dxsc_status dxsc_options_include_from_callback(struct dxsc_options *options,
                                                    dxsc_include_callback callback,
                                                    void *user_data);

// Answers with a file's contents, which are copied. Messages and `#pragma once` know the file by
// `name`, so give each file one name however it is asked for.
enum dxsc_status dxsc_include_reply_file(struct dxsc_include_reply *reply,
                                         const char *name,
                                         const void *data,
                                         size_t size);

// Answers with the reason why the file cannot be given, which becomes an error at the directive.
enum dxsc_status dxsc_include_reply_error(struct dxsc_include_reply *reply, const char *message);

// Makes the default options: SPIR-V for Vulkan 1.3, no reflection, and no includes.
enum dxsc_status dxsc_options_create(struct dxsc_options **options);

// Makes a copy that can be changed apart, as for one permutation.
enum dxsc_status dxsc_options_clone(const struct dxsc_options *options, struct dxsc_options **copy);

// Frees options. NULL is allowed.
void dxsc_options_destroy(struct dxsc_options *options);

// Reads flags of `shaderc compile`, fxc or DXC, with one word in each string, as in
// `{"-T", "ps_5_0", "-DFOG=1", "--target", "glsl330"}`. They override those of earlier calls. A call
// that fails changes no option.
enum dxsc_status dxsc_options_add_arguments(struct dxsc_options *options,
                                            const char *const *arguments,
                                            size_t count);

// Defines a macro as `-DNAME=VALUE` does, and much faster. The value may be "", but not NULL.
enum dxsc_status dxsc_options_define(struct dxsc_options *options,
                                     const char *name,
                                     const char *value);

// Why the last flags or macro gave `DXSC_ERROR_ARGUMENT`; otherwise "", as for NULL. The text lives
// until the options are changed or destroyed.
const char *dxsc_options_error(const struct dxsc_options *options);

// Says whether `dxsc_compile` reflects the shader too. Pipelines and effects always are.
enum dxsc_status dxsc_options_set_reflection(struct dxsc_options *options, bool is_wanted);

// Frees a result and all that it showed. NULL is allowed.
void dxsc_result_destroy(struct dxsc_result *result);

// Shows the shaders. After an error there are none.
enum dxsc_status dxsc_result_outputs(const struct dxsc_result *result,
                                     const struct dxsc_output **outputs,
                                     size_t *count);

// Shows the passes of an effect, technique after technique. Other results have none.
enum dxsc_status dxsc_result_passes(const struct dxsc_result *result,
                                    const struct dxsc_pass **passes,
                                    size_t *count);

// Shows the errors and warnings.
enum dxsc_status dxsc_result_diagnostics(const struct dxsc_result *result,
                                         const struct dxsc_diagnostic **diagnostics,
                                         size_t *count);

// The errors and warnings as the command prints them; "" if there are none, as for NULL.
const char *dxsc_result_messages(const struct dxsc_result *result);

// Shows the names of the included files, each once, in the order first read. After an error, those
// that were read until then.
enum dxsc_status dxsc_result_included_files(const struct dxsc_result *result,
                                            const char *const **names,
                                            size_t *count);

// Shows all that is known of the shader, pipeline or effect, as the JSON of `--reflection`.
enum dxsc_status dxsc_result_reflection_json(const struct dxsc_result *result, const char **json);

// A few words for a `dxsc_status`, or for a number that is none. The text is static.
const char *dxsc_status_text(int status);

// The version of the library that is running, such as "0.1.0". The text is static.
const char *dxsc_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DXSC_H */
