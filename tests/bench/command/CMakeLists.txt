# The command's arithmetic is tested in C, and the command itself from Python, as its users call it.
if(NOT TARGET rgc_command)
    return()
endif()

set(bench ${PROJECT_SOURCE_DIR}/bench)
add_executable(figures_test figures_test.c ${bench}/measuring/intervals.c ${bench}/statistics/statistics.c)
add_executable(honest_pauses_test honest_pauses_test.c)
foreach(name figures_test honest_pauses_test)
    target_link_libraries(${name} PRIVATE rgc_static ${RGC_CMOCKA_LIBRARY} m)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME command.${name} COMMAND ${name})
    set_tests_properties(command.${name} PROPERTIES TIMEOUT ${rgc_test_timeout} LABELS command)
endforeach()

# The command starts itself, which an emulator does not follow.
if(CMAKE_CROSSCOMPILING)
    return()
endif()
foreach(name guest known_program)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE rgc_static)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
add_library(guest_policy MODULE guest_policy.c)
target_include_directories(guest_policy PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(guest_policy PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(environment RGC=$<TARGET_FILE:rgc_command> GUEST=$<TARGET_FILE:guest> POLICY=$<TARGET_FILE:guest_policy>
                KNOWN_PROGRAM=$<TARGET_FILE:known_program>)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS scripts)
    get_filename_component(name ${script} NAME_WE)
    add_test(NAME command.${name} COMMAND ${Python3_EXECUTABLE} -B ${script})
    set_tests_properties(command.${name} PROPERTIES TIMEOUT ${rgc_test_timeout} LABELS command
                                                    ENVIRONMENT "${environment}")
endforeach()
set_tests_properties(command.workloads_test PROPERTIES COST 100)
