// Where includes come from.

#include <sys/stat.h>

static void write_file(const char *path, const char *contents) {
    FILE *file = std::fopen(path, "wb");
    CHECK(file && std::fputs(contents, file) >= 0 && std::fclose(file) == 0);
}

TEST(the_disk_is_read_only_as_far_as_allowed) {
    mkdir("inside", 0777);
    write_file("inside/pixel.h", PIXEL);
    write_file("outside.h", PIXEL);
    dxsc_input inside = text("#include <pixel.h>"), outside = text("#include <../outside.h>");
    Host host{"-T", "ps_5_0", "-I", "inside"};
    CHECK(host.compile(inside) == DXSC_ERROR_COMPILATION && has(host.messages(), "dxsc_options_include_from_disk"));
    CHECK(dxsc_options_include_from_disk(host.options, "inside") == DXSC_OK);
    CHECK(host.compile(inside) == DXSC_OK && has(host.all(dxsc_result_included_files).at(0), "inside/pixel.h"));
    CHECK(host.compile(outside) == DXSC_ERROR_COMPILATION);
    CHECK(dxsc_options_include_from_disk(host.options, nullptr) == DXSC_OK && host.compile(outside) == DXSC_OK);
}

static void serve(void *, const dxsc_include_request *request, dxsc_include_reply *reply) {
    std::string name = request->name, contents;
    if (name == "outer") {
        CHECK(!request->is_system && request->includer_count == 1);
        contents = "#include <inner>\n";
    } else if (name == "inner") {
        CHECK(request->is_system && request->includer_count == 2);
        CHECK(same(request->includers[0], "pak/outer") && same(request->includers[1], "a.hlsl"));
        CHECK(request->folder_count == 1 && same(request->folders[0], "shared/shaders"));
        contents = "#pragma once\nstatic float broken = missing;\n";
    } else if (name == "utf16") {
        contents = "\xff\xfe";
        for (const char *letter = PIXEL; *letter; letter++) contents += {*letter, '\0'};
    } else {
        if (name == "locked") CHECK(dxsc_include_reply_error(reply, "the archive is locked") == DXSC_OK);
        if (name == "nameless") CHECK(dxsc_include_reply_file(reply, nullptr, "", 0) == DXSC_ERROR_NULL);
        return;
    }
    CHECK(dxsc_include_reply_file(reply, ("pak/" + name).c_str(), contents.data(), contents.size()) == DXSC_OK);
}

TEST(an_error_in_an_included_file_has_the_way_to_it) {
    Host host{"-T", "ps_5_0", "/I", "shared\\shaders"};
    CHECK(dxsc_options_include_from_callback(host.options, serve, nullptr) == DXSC_OK);
    CHECK(host.compile(text("#include \"outer\"\n#include \"outer\"")) == DXSC_ERROR_COMPILATION);
    dxsc_diagnostic error = host.all(dxsc_result_diagnostics).at(0);
    CHECK(same(error.location.file, "pak/inner") && error.location.line == 2 && error.note_count == 2);
    CHECK(same(error.notes[0].location.file, "pak/outer") && has(error.notes[1].message, "included"));
    auto names = host.all(dxsc_result_included_files);
    CHECK(names.size() == 2 && same(names[0], "pak/outer") && same(names[1], "pak/inner"));
}

TEST(each_kind_of_reply_has_its_outcome) {
    Host host{"-T", "ps_5_0"};
    dxsc_options_include_from_callback(host.options, serve, nullptr);
    CHECK(host.compile(text("#include \"utf16\"")) == DXSC_OK);
    CHECK(host.compile(text("#include \"locked\"")) && has(host.messages(), "the archive is locked"));
    CHECK(host.compile(text("#include \"nameless\"")) && has(host.messages(), "reply, a pointer is null"));
    CHECK(host.compile(text("#include \"other\"")) && has(host.messages(), "no such file"));
}
