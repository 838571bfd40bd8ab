# The default flags of a Release build: debug information costs no speed, and profilers need it.
set(CMAKE_C_FLAGS_RELEASE_INIT "-O2 -g -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE_INIT "${CMAKE_C_FLAGS_RELEASE_INIT}")
