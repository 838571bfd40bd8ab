# The `rgc` command.
find_library(RGC_JANSSON_LIBRARY jansson REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c lessons/*.c)
add_executable(rgc_command ${sources})
set_target_properties(rgc_command PROPERTIES OUTPUT_NAME rgc)
target_link_libraries(rgc_command PRIVATE rgc_workloads rgc_static ${RGC_JANSSON_LIBRARY} m)

# A sanitizer brings its own malloc.
if(NOT RGC_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    find_library(RGC_JEMALLOC_LIBRARY jemalloc REQUIRED)
    target_compile_definitions(rgc_command PRIVATE RGC_WITH_JEMALLOC)
    target_link_libraries(rgc_command PRIVATE ${RGC_JEMALLOC_LIBRARY})
endif()

add_subdirectory(peers)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/report/CMakeLists.txt)
    add_subdirectory(report)
endif()
