/* How much memory and how many processors the process may use. Any thread; nothing is cached. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t memory_bytes;
    unsigned cpus;
} process_limits;

/* The least of the machine, the address-space limit, the thread's affinity and the control groups. */
process_limits limits_of_process(void);

/* The control groups' limits alone, from /proc and /sys below `root`; SIZE_MAX and UINT_MAX for none. */
process_limits limits_of_cgroups(const char *root);
