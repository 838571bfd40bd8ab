# The workloads are written once. bench/peers builds these same sources against Boehm's collector.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(rgc_workloads STATIC ${sources})
target_link_libraries(rgc_workloads PUBLIC rgc_static m)
