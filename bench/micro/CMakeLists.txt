# rgc-micro times every public call with Google Benchmark.
find_package(benchmark REQUIRED)
find_library(RGC_BOEHM_LIBRARY gc REQUIRED)
find_library(RGC_JEMALLOC_LIBRARY jemalloc REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_executable(rgc-micro ${sources})
target_compile_features(rgc-micro PRIVATE cxx_std_17)
target_link_libraries(rgc-micro PRIVATE rgc_static benchmark::benchmark_main ${RGC_BOEHM_LIBRARY}
                                        ${RGC_JEMALLOC_LIBRARY})

add_test(NAME micro.every_benchmark_runs COMMAND rgc-micro --benchmark_min_time=0.001)
add_test(NAME micro.every_public_function_is_timed
         COMMAND ${PROJECT_SOURCE_DIR}/scripts/unnamed-functions ${sources})
set_tests_properties(micro.every_benchmark_runs PROPERTIES TIMEOUT ${rgc_test_timeout})
