# One test for each page of the manual, and one that the reference is whole.
if(NOT rgc_installed_environment)
    return()
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
    get_filename_component(name ${page} NAME_WE)
    add_test(NAME docs.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/page_test.sh ${page})
    set_tests_properties(docs.${name} PROPERTIES TIMEOUT ${rgc_test_timeout} LABELS docs
                                                 ENVIRONMENT "${rgc_installed_environment}")
endforeach()

add_test(NAME docs.name_every_public_function COMMAND ${PROJECT_SOURCE_DIR}/scripts/unnamed-functions ${pages})
set_tests_properties(docs.name_every_public_function PROPERTIES LABELS docs)
