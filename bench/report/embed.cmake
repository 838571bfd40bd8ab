# Usage: cmake -DPAGE_DIR=... -DSCRIPTS=a.js;b.js -DCHART_JS=... -DOUT=page_text.c -P embed.cmake
# Joins the page, its style, its scripts and Chart.js, and writes them as two C strings: page.c puts a
# report's data between them.
cmake_minimum_required(VERSION 3.21)

file(READ ${PAGE_DIR}/page.html page)
file(READ ${PAGE_DIR}/style.css style)
file(READ ${CHART_JS} chart_js)
foreach(path IN LISTS SCRIPTS)
    file(READ ${path} script)
    string(APPEND scripts "${script}\n")
endforeach()

string(REGEX MATCH "^(.*)@DATA@(.*)$" _ "${page}")
set(page_before_data "${CMAKE_MATCH_1}")
set(page_after_data "${CMAKE_MATCH_2}")
string(REPLACE "@STYLE@" "${style}" page_before_data "${page_before_data}")
string(REPLACE "@SCRIPTS@" "${scripts}" page_after_data "${page_after_data}")
string(REPLACE "@CHART_JS@" "${chart_js}" page_after_data "${page_after_data}")

file(WRITE ${OUT} "/* Made by bench/report/embed.cmake. */\n")
foreach(name page_before_data page_after_data)
    string(HEX "${${name}}" bytes)
    string(REGEX REPLACE "(..)" "0x\\1,\n" bytes "${bytes}")
    file(APPEND ${OUT} "const unsigned char ${name}[] = {\n${bytes}0};\n")
endforeach()
