cmake_minimum_required(VERSION 4.4)
project(twinpu VERSION 0.1.0 LANGUAGES C CXX)

option(TWINPU_BANG "Build the BANG C dialect" ON)
option(TWINPU_ASCEND "Build the Ascend C dialect" ON)
option(TWINPU_TESTS "Build the tests" ON)

# Kernels and the back end share headers of Clang's vector types, and so give the same bits.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "twinpu needs Clang 22: run `make`, or pass -DCMAKE_CXX_COMPILER=clang++-22")
endif()

include(CheckSourceCompiles)
check_source_compiles(CXX "#include <version>
  static_assert(_GLIBCXX_RELEASE >= 16);
  int main() {}" TWINPU_HAS_GCC_16)
if(NOT TWINPU_HAS_GCC_16)
  unset(TWINPU_HAS_GCC_16 CACHE)
  message(FATAL_ERROR "twinpu needs the C++ library of GCC 16. If Clang does not find yours, put "
    "--gcc-install-dir=FOLDER in clang++.cfg, beside the clang++ program.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of a file's time goes to libraries' headers, in the compiler and in clang-tidy alike.
option(CMAKE_UNITY_BUILD "Compile the sources of a target as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# The build folder is laid out as an installed prefix, and can be moved like one.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS context)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(LLVM 22.1 CONFIG REQUIRED HINTS /usr/lib/llvm-22)
find_library(CLANG_CPP_LIBRARY clang-cpp REQUIRED HINTS "${LLVM_LIBRARY_DIR}")
find_library(SLEEF_LIBRARY sleef REQUIRED)

include(cmake/Layers.cmake)
add_subdirectory(src)
if(TWINPU_BANG)
  add_subdirectory(dialects/bang)
endif()
if(TWINPU_ASCEND)
  add_subdirectory(dialects/ascend)
endif()
add_subdirectory(src/cli)

if(TWINPU_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
