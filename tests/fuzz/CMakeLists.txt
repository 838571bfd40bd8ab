# The fuzz target needs Clang, and a library built with RGC_SANITIZE=fuzzer-no-link and any others.
if(RGC_SANITIZE MATCHES fuzzer-no-link)
    add_executable(options_fuzz options_fuzz.c)
    target_link_libraries(options_fuzz PRIVATE rgc_testing)
    target_link_options(options_fuzz PRIVATE -fsanitize=fuzzer)
endif()
