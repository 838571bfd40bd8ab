/* The command's flags, the choice of an output, and a file that is replaced only once the new one
 * is whole. */
#include "bench/report/report.h"

#include "bench/report/outputs.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *name, *extension;
    const char *(*write)(FILE *out, const report_inputs *inputs);
} output;

static const output outputs[] = {{"html", ".html", write_page},
                                 {"trace", ".json", write_trace},
                                 {"csv", ".csv", write_csv},
                                 {"markdown", ".md", write_markdown}};

static const char usage[] =
    "Usage: rgc report RESULT... [--out FILE] [--format html|trace|csv|markdown]\n\n"
    "Each RESULT is a result file of rgc compare or rgc sweep, a recording made with record=FILE,\n"
    "or a folder of them.\n\n"
    "  --out FILE     where to write; report.html by default. The extension chooses the format:\n"
    "                   .html  the report, as one page that needs no network\n"
    "                   .json  a trace of the recordings, for Perfetto\n"
    "                   .csv   the table, for a spreadsheet\n"
    "                   .md    the table, in Markdown\n"
    "  --format NAME  that format whatever the extension; without --out, on stdout\n";

static const output *output_for(const char *path) {
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (strcasecmp(extension_of(path), outputs[i].extension) == 0) return &outputs[i];
    return &outputs[0];
}

static const output *output_named(const char *name) {
    text_list names = {0};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        if (strcmp(name, outputs[i].name) == 0) return &outputs[i];
        text_list_add(&names, outputs[i].name);
    }
    wrong_choice("format", name, &names);
}

static const char *cannot_write(const char *path) {
    return text_format("cannot write %s: %s", path, strerror(errno));
}

static const char *write_file(const report_inputs *inputs, const output *kind, const char *path) {
    if (inputs_include(inputs, path)) return text_format("%s is an input; give --out another name", path);
    struct stat status;
    bool in_place = lstat(path, &status) == 0 && !S_ISREG(status.st_mode); /* a link, a pipe or a device */
    const char *draft = in_place ? path : text_format("%s.%d.partial", path, (int)getpid());
    FILE *out = fopen(draft, "w");
    if (!out) return cannot_write(path);
    const char *problem = kind->write(out, inputs);
    if (!problem && (fflush(out) != 0 || ferror(out))) problem = cannot_write(path);
    if (fclose(out) != 0 && !problem) problem = cannot_write(path);
    if (in_place) return problem;
    if (!problem && rename(draft, path) != 0) problem = cannot_write(path);
    if (problem) remove(draft);
    return problem;
}

/* A NULL path means stdout. */
static bool write_report(const char *const *paths, size_t count, const output *kind, const char *path) {
    report_inputs inputs;
    const char *problem = inputs_read(&inputs, paths, count);
    if (!problem) problem = path ? write_file(&inputs, kind, path) : kind->write(stdout, &inputs);
    inputs_free(&inputs);
    if (problem) fprintf(stderr, "rgc: %s\n", problem);
    return !problem;
}

bool report_write(const char *const *inputs, size_t count, const char *out_path) {
    return write_report(inputs, count, output_for(out_path), out_path);
}

int report_command(int argc, char **argv) {
    static const struct option options[] = {{"out", required_argument, NULL, 'o'},
                                            {"format", required_argument, NULL, 'f'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *path = NULL;
    const output *kind = NULL;
    text_list inputs = {0};
    for (int id, word = optind; (id = getopt_long(argc, argv, "-:ho:", options, NULL)) != -1; word = optind) {
        switch (id) {
        case 1: text_list_add(&inputs, optarg); break;
        case 'o': path = optarg; break;
        case 'f': kind = output_named(optarg); break;
        case 'h': fputs(usage, stdout); return EXIT_SUCCESS;
        case ':': wrong_call("%s needs a value", argv[word]);
        default:
            wrong_choice("flag", argv[word],
                         &(text_list){(const char *[]){"--out", "--format", "--help"}, 3});
        }
    }
    while (optind < argc) text_list_add(&inputs, argv[optind++]);
    if (!inputs.count)
        wrong_call("report needs a result file, a recording or a folder, as in `rgc report results`");
    if (!path && !kind) path = "report.html";
    if (!kind) kind = output_for(path);
    if (path && strcmp(path, "-") == 0) path = NULL;
    if (!write_report(inputs.at, inputs.count, kind, path)) return EXIT_FAILURE;
    if (path) fprintf(stderr, "Wrote %s\n", path);
    return EXIT_SUCCESS;
}
