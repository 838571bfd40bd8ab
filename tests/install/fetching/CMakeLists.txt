# A project that builds rgc as a part of itself, with link-time optimisation.
cmake_minimum_required(VERSION 3.21)
project(fetching C)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)

include(FetchContent)
FetchContent_Declare(rgc GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(rgc)

add_executable(host ../host.c)
target_link_libraries(host PRIVATE rgc::rgc)
