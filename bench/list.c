/* `rgc list`: the workloads, the dials and the collectors. */
#include "bench/commands.h"
#include "bench/spec.h"

#include <stdlib.h>
#include <string.h>

static void list_workloads(void) {
    const workload_settings settings = spec_default().settings;
    printf("Workloads, with the live set and the standard heap of %u threads:\n", settings.threads);
    const workload *w;
    for (size_t i = 0; (w = workload_at(i)); i++)
        printf("  %-9s %9s %9s  %s%s\n", w->name, text_size((double)workload_live_bytes(w, &settings)),
               text_size((double)workload_heap_bytes(w, &settings)), w->summary,
               w->serves_requests ? " (takes --rate)" : "");
}

static void list_dials(void) {
    puts("\nDials, for --dial NAME=VALUE, with their defaults:");
    for (dial d = 0; d < DIAL_COUNT; d++) {
        const dial_description *each = &dial_descriptions[d];
        printf("  %-16s %9s  %s\n", each->name,
               each->unit == DIAL_IN_BYTES ? text_size(each->standard) : text_number(each->standard),
               each->help);
    }
}

int list_command(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0)
        wrong_call("list takes no arguments, not '%s'", argv[1]);
    list_workloads();
    list_dials();
    return EXIT_SUCCESS;
}
