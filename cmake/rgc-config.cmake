# What find_package(rgc) reads. It gives rgc::rgc, the shared library, and rgc::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/rgc-targets.cmake)
