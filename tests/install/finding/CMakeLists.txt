# A project that uses an installed rgc.
cmake_minimum_required(VERSION 3.21)
project(finding C)
find_package(rgc 0.1 CONFIG REQUIRED)

add_executable(shared_host ../host.c)
target_link_libraries(shared_host PRIVATE rgc::rgc)
add_executable(static_host ../host.c)
target_link_libraries(static_host PRIVATE rgc::static)
