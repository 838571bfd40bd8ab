/* `rgc lesson`: short experiments that say what to expect, run for real and check the outcome. */
#pragma once

/* argv[0] is the subcommand. Returns the exit status. */
int lesson_command(int argc, char **argv);
