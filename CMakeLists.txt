cmake_minimum_required(VERSION 3.21)

# The version stands once, in the header that programs compile against.
file(STRINGS include/rgc/core.h version_line REGEX "^#define RGC_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
set(CMAKE_USER_MAKE_RULES_OVERRIDE_C ${CMAKE_CURRENT_SOURCE_DIR}/cmake/release_flags.cmake)
project(rgc VERSION ${version} LANGUAGES C
        DESCRIPTION "A concurrent, region-based, garbage-first collector")

include(GNUInstallDirs)
include(cmake/flags.cmake)
include(cmake/library.cmake)

# Inside another project, only the library is built.
if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

option(BUILD_TESTING "Build the tests and the micro-benchmarks" ON)
if(BUILD_TESTING)
    enable_testing()
endif()

foreach(folder workloads bench examples)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    endif()
endforeach()
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
