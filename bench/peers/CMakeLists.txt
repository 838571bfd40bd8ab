# The peers' programs. The command finds them from its own place, in ../libexec/rgc, built or installed.
set(peers_folder libexec/rgc)

find_library(RGC_BOEHM_LIBRARY gc)
find_path(RGC_BOEHM_INCLUDE_DIR gc/gc_inline.h)
if(RGC_BOEHM_LIBRARY AND RGC_BOEHM_INCLUDE_DIR AND NOT RGC_SANITIZE)
    get_target_property(workload_sources rgc_workloads SOURCES)
    add_executable(rgc_boehm boehm/main.c boehm/shim.c ../measure.c ../intervals.c ${workload_sources})
    set_target_properties(rgc_boehm PROPERTIES OUTPUT_NAME boehm RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${peers_folder})
    target_include_directories(rgc_boehm PRIVATE boehm ${RGC_BOEHM_INCLUDE_DIR})
    target_link_libraries(rgc_boehm PRIVATE ${RGC_BOEHM_LIBRARY} ${RGC_JANSSON_LIBRARY} Threads::Threads m)
    add_dependencies(rgc_command rgc_boehm)
    install(TARGETS rgc_boehm DESTINATION ${peers_folder})
endif()
