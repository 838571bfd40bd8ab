# Installs the command, which holds its own copy of the library, with its man page and its completion.
include(GNUInstallDirs)
install(TARGETS rgc_command)
install(FILES share/completion.bash RENAME rgc
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES LICENSE CHANGELOG.md TYPE DOC)

# The page is made from the command's help, so the command must be able to run here.
if(rgc_plain_build)
    add_custom_command(OUTPUT rgc.1
        COMMAND ${PROJECT_SOURCE_DIR}/share/make-man-page $<TARGET_FILE:rgc_command> rgc.1
        DEPENDS rgc_command share/make-man-page share/rgc.1.in
        VERBATIM)
    add_custom_target(rgc_man_page ALL DEPENDS rgc.1)
    install(FILES ${PROJECT_BINARY_DIR}/rgc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
