/* A fresh working folder for one test, and whole files in it. */
#pragma once

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

int scratch_enter(void **state);
int scratch_leave(void **state);

/* Makes the folders on the way. */
void scratch_write(const char *path, const char *text);

/* Valid until the next call. */
const char *scratch_read(const char *path);

void assert_contains(const char *text, const char *part);
