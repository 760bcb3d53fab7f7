find_package(benchmark REQUIRED)
set(CMAKE_UNITY_BUILD OFF) # Highway includes limits.cpp again for each instruction set
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra;-Wno-missing-field-initializers")

add_executable(bench_parts parts.cpp limits.cpp ../harness/samples.cpp)
target_include_directories(bench_parts PRIVATE .)
target_link_libraries(bench_parts PRIVATE harness ssvm_sweep highway benchmark::benchmark)

# The peer gets every instruction that this machine has.
add_executable(dlib_chain peers/dlib_chain.cpp)
target_compile_options(dlib_chain PRIVATE -march=native -Wno-maybe-uninitialized)
target_link_libraries(dlib_chain PRIVATE dlib blas lapack)

add_custom_target(ssvm_benchmarks DEPENDS ssvm_product bench_parts dlib_chain)
