# Flags for the command, examples and tests. None of them reaches a program that uses the library.
add_library(hrtfup_own_flags INTERFACE)
target_link_libraries(hrtfup_own_flags INTERFACE hrtfup::io)
target_compile_options(
  hrtfup_own_flags
  INTERFACE -Wall -Wextra $<$<COMPILE_LANGUAGE:CXX>:-Wpedantic> -Wshadow -fno-math-errno
            $<$<BOOL:${HRTFUP_NATIVE}>:-march=native>
            $<$<BOOL:${HRTFUP_WARNINGS_AS_ERRORS}>:-Werror$<$<COMPILE_LANGUAGE:CUDA>:=all-warnings>>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC reports the deliberately undefined vectors in its own AVX-512 headers.
  target_compile_options(hrtfup_own_flags INTERFACE -Wno-uninitialized -Wno-maybe-uninitialized)
  # Complex products without a detour for infinities make the FFT much faster.
  target_compile_options(hrtfup_own_flags INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fcx-limited-range>)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
  # doctest's macros use __COUNTER__.
  target_compile_options(hrtfup_own_flags INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-c2y-extensions>)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

function(hrtfup_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE hrtfup_own_flags)
  # Most of a file's compile time goes on headers that all share, so a unity build makes two halves.
  math(EXPR half "${ARGC} / 2")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                           UNITY_BUILD_BATCH_SIZE ${half})
endfunction()

# The command in the build tree finds the bundled models beside itself.
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  file(CREATE_LINK ${hrtfup_MODEL_DIR} ${PROJECT_BINARY_DIR}/models SYMBOLIC)
endif()
