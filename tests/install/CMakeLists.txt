# One test for each function of install_test.sh that is named test_* or packaging_*.
if(NOT rgc_installed_environment)
    return()
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS install_test.sh)
file(STRINGS install_test.sh functions REGEX "^(test|packaging)_")
foreach(line IN LISTS functions)
    string(REGEX MATCH "^(test|packaging)_([a-z0-9_]+)" function "${line}")
    set(name install.${CMAKE_MATCH_2})
    string(REPLACE test install label ${CMAKE_MATCH_1})
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${function})
    set_tests_properties(${name} PROPERTIES TIMEOUT ${rgc_test_timeout} LABELS ${label}
                                            ENVIRONMENT "${rgc_installed_environment}")
endforeach()
