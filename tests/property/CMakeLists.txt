add_executable(property_test audit.c features.c fibers.c footprint.c model.c patterns.c property_test.c run.c
                             scenario.c shapes.c steps.c words.c)
target_link_libraries(property_test PRIVATE rgc_test_support)
target_compile_options(property_test PRIVATE -include tests/support/chosen_barrier.h)
set_target_properties(property_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME property_test COMMAND property_test)
# With a cost, a long test starts first, and does not end up running alone.
set_tests_properties(property_test PROPERTIES TIMEOUT ${rgc_test_timeout} LABELS unit COST 100)
