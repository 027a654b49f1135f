find_package(doctest REQUIRED)

set(HRTFUP_TEST_FILES */*_test.cpp CACHE STRING "Which test files to build")
file(GLOB test_sources CONFIGURE_DEPENDS ${HRTFUP_TEST_FILES})
hrtfup_add_program(hrtfup_tests main.cpp ${test_sources})
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(hrtfup_tests PRIVATE doctest::doctest)
target_include_directories(hrtfup_tests PRIVATE .)
target_compile_definitions(hrtfup_tests PRIVATE HRTFUP_MODEL_DIR="${hrtfup_MODEL_DIR}"
                                                DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# One CTest entry per file. Cases named "measured: …" need data, and are skipped without it.
foreach(source IN LISTS test_sources)
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${source})
  add_test(NAME ${name} COMMAND hrtfup_tests --source-file=*/${name}
                                "--test-case-exclude=measured:*")
endforeach()
add_test(NAME measured_listeners COMMAND hrtfup_tests "--test-case=measured:*")
set_tests_properties(measured_listeners PROPERTIES SKIP_REGULAR_EXPRESSION
                                                   "test cases: +0 \\| +0 passed")

hrtfup_add_program(hrtfup_bench bench/models.cpp)
target_include_directories(hrtfup_bench PRIVATE .)

hrtfup_add_program(hrtfup_bench_denoisers bench/denoisers.cpp)
hrtfup_add_program(hrtfup_bench_library bench/library.cpp)
hrtfup_add_program(hrtfup_bench_gemm bench/gemm.cpp)
set_target_properties(hrtfup_bench_denoisers hrtfup_bench_library hrtfup_bench_gemm
                      PROPERTIES EXCLUDE_FROM_ALL ON)
pkg_check_modules(openblas QUIET IMPORTED_TARGET openblas)
if(openblas_FOUND)
  target_link_libraries(hrtfup_bench_gemm PRIVATE PkgConfig::openblas)
  target_compile_definitions(hrtfup_bench_gemm PRIVATE HRTFUP_WITH_BLAS)
endif()

if(HRTFUP_CUDA)
  add_subdirectory(cuda/device)
endif()

file(GLOB probe_sources CONFIGURE_DEPENDS peers/probe/*.cpp)
hrtfup_add_program(hrtfup_probe ${probe_sources})
set_target_properties(hrtfup_probe PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(hrtfup_probe PRIVATE .)
