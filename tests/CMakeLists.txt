find_package(GTest CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(unit_tests PRIVATE twinpu_runtime twinpu_compiler GTest::gmock_main)
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME unit COMMAND unit_tests)

# The same results from each build of the SIMD library, by hiding CPU features from the loader.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  foreach(hidden AVX512F AVX2)
    add_test(NAME unit_without_${hidden} COMMAND unit_tests --gtest_filter=Executor*)
    set_tests_properties(unit_without_${hidden} PROPERTIES
      ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-${hidden})
  endforeach()
endif()

# All that runs on several threads, again under ThreadSanitizer.
foreach(layer base chip isa report machine check backend runtime)
  get_target_property(layer_sources twinpu_${layer} SOURCES)
  list(APPEND threaded ${layer_sources})
endforeach()
add_executable(thread_tests EXCLUDE_FROM_ALL ${threaded} unit/machine_test.cpp unit/runtime_test.cpp)
target_compile_options(thread_tests PRIVATE -O0 -g1 -fsanitize=thread)
target_link_options(thread_tests PRIVATE -fsanitize=thread)
target_link_libraries(thread_tests PRIVATE
  twinpu_runtime_headers twinpu_simd spdlog::spdlog Boost::context GTest::gmock_main)
set_target_properties(thread_tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" EXPORT_COMPILE_COMMANDS OFF)
add_dependencies(unit_tests thread_tests)
add_test(NAME threads COMMAND thread_tests)

# The compiler's tests build this themselves. The target lets clang-tidy find its flags.
add_library(probe_spy OBJECT EXCLUDE_FROM_ALL compiler/spy.cpp)
target_link_libraries(probe_spy PRIVATE twinpu_isa_headers)

# Whole programs, through the commands that users type. The system's Python has the system's pytest.
if(TWINPU_BANG AND TWINPU_ASCEND)
  add_test(NAME programs WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMAND /usr/bin/python3 -m pytest -q -n auto tests --build "${PROJECT_BINARY_DIR}")
endif()
