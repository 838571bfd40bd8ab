# The default of CMAKE_C_FLAGS_RELEASE: debug information costs no speed, and profilers need it.
set(CMAKE_C_FLAGS_RELEASE_INIT "-O2 -g -DNDEBUG")
