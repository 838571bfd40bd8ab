# Programs that use the public headers alone. They are built and tested, but not installed.
file(READ scheme/prelude.scm prelude HEX)
string(REGEX REPLACE "(..)" "0x\\1," prelude "${prelude}")
file(CONFIGURE OUTPUT prelude.inc CONTENT "${prelude}\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS scheme/prelude.scm)
file(GLOB scheme_sources CONFIGURE_DEPENDS scheme/*.c)

function(add_scheme name)
    add_executable(${name} ${scheme_sources})
    target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${name} PRIVATE rgc_static)
endfunction()

add_scheme(scheme)

if(NOT BUILD_TESTING)
    return()
endif()

add_scheme(scheme_checked)
target_compile_definitions(scheme_checked PRIVATE RGC_CHECKED)
set_target_properties(scheme_checked PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                                                RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

function(add_example_test name options)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT ${rgc_test_timeout} LABELS examples
                                            ENVIRONMENT "RGC_OPTIONS=${options}")
endfunction()

file(GLOB programs CONFIGURE_DEPENDS scheme/programs/*.scm)
foreach(program IN LISTS programs)
    get_filename_component(name ${program} NAME_WE)
    foreach(collector g1 serial parallel cms)
        add_example_test(scheme.${name}.${collector} "collector=${collector} heap=12m" scheme ${program} 10)
        add_example_test(scheme.${name}.${collector}.stressed "collector=${collector} heap=12m stress=997 verify=on"
                         scheme_checked ${program})
    endforeach()
endforeach()
add_example_test(scheme.limits "" ${CMAKE_CURRENT_SOURCE_DIR}/scheme/limits_test.sh ${CMAKE_CROSSCOMPILING_EMULATOR}
                 $<TARGET_FILE:scheme>)
