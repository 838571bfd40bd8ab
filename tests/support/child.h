/* Parts of a test that run in a process of their own. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Forks. The child dies of an alarm if it hangs, and of its own signal if it crashes; a failed assertion
 * aborts it. It ends with child_end. */
pid_t child_start(void);
_Noreturn void child_end(bool all_is_well);

/* Whether the child has ended well. */
bool child_wait(pid_t child);
